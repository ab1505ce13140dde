import { createServer } from 'node:http';
import { join } from 'node:path';
import { symlinkSync } from 'node:fs';
import which from 'which';
import type { World } from './world';

export const hasGh = which.sync('gh', { nothrow: true }) !== null;

/** Points the real `gh` at a stand-in for GitHub's API on loopback, and real `git` at bare repositories on disk. */
export async function localGithub(world: World, owner: string) {
  const repositories = new Map<string, { isPrivate: boolean }>();
  const pullRequests: Record<string, string>[] = [];
  const state = { isDown: false, delayMs: 0 };
  const add = (name: string, isPrivate = true) => {
    repositories.set(name, { isPrivate });
    world.git(world.dir, 'init', '-q', '--bare', `github/${owner}/${name}.git`);
  };
  const describe = (name: string) => ({
    id: name,
    name,
    nameWithOwner: `${owner}/${name}`,
    owner: { login: owner },
    url: `http://github.localhost/${owner}/${name}`,
    description: '',
    defaultBranchRef: { name: 'main' },
    viewerPermission: 'ADMIN',
    ...repositories.get(name),
  });

  function answer(query = '', variables: Record<string, never> = {}) {
    const input: Record<string, string> = variables.input;
    if (query.includes('createRepository')) {
      add(input.name, input.visibility !== 'PUBLIC');
      return { data: { createRepository: { repository: describe(input.name) } } };
    }
    if (query.includes('createPullRequest')) {
      pullRequests.push(input);
      return {
        data: { createPullRequest: { pullRequest: { id: '1', url: `http://github.localhost/${owner}/pull/1` } } },
      };
    }
    if (query.includes('pullRequests('))
      return { data: { repository: { pullRequests: { nodes: [] }, defaultBranchRef: { name: 'main' } } } };
    if (query.includes('repositoryOwner')) {
      const nodes = [...repositories.keys()].map(describe);
      return {
        data: { repositoryOwner: { login: owner, repositories: { nodes, totalCount: nodes.length, pageInfo: {} } } },
      };
    }
    if (!query.includes('repository('))
      return { type: 'User', node_id: owner, login: owner, data: { viewer: { login: owner } } };
    const name = variables.name ?? variables.repo ?? /name: "(.*?)"/.exec(query)?.[1];
    const alias = /(\w+): repository\(/.exec(query)?.[1] ?? 'repository';
    if (repositories.has(name)) return { data: { [alias]: describe(name), viewer: { login: owner } } };
    return {
      errors: [{ type: 'NOT_FOUND', message: `Could not resolve to a Repository with the name '${owner}/${name}'.` }],
    };
  }

  const server = createServer(async (request, response) => {
    let body = '';
    for await (const chunk of request) body += chunk;
    const { query, variables } = JSON.parse(body || '{}');
    response.writeHead(state.isDown ? 401 : 200, { 'content-type': 'application/json' });
    setTimeout(
      () => response.end(JSON.stringify(state.isDown ? { message: 'Bad credentials' } : answer(query, variables))),
      state.delayMs,
    );
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  world.cleanups.push(() => server.close().closeAllConnections());

  symlinkSync(which.sync('gh'), join(world.bin, 'gh'));
  // For this one host name, gh speaks plain HTTP, which the proxy variable then sends to the server above.
  Object.assign(world.env, {
    GH_HOST: 'github.localhost',
    GH_TOKEN: 'scripted',
    HTTP_PROXY: `http://127.0.0.1:${(server.address() as { port: number }).port}`,
  });
  world.write(
    join(world.home, '.gitconfig'),
    `[url "${world.dir}/github/"]\n\tpushInsteadOf = https://github.localhost/\n`,
  );
  return {
    add,
    repositories,
    pullRequests,
    state,
    bare: (name: string) => join(world.dir, `github/${owner}/${name}.git`),
  };
}
