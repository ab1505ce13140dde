import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import * as v from 'valibot';
import { RemoteLookup } from '../../execution/remotes';
import { addOrigin, createRepository, ownerFor, pushBranch, setOrigin, targetInput } from '../../operations/github';
import { parseInput } from '../../operations/operation';
import { Catalog } from '../../store/catalog';
import { bindOperation } from '../bind';
import { addInput } from '../options';
import { globalsOf, sessionOf } from '../session';
import { table } from '../table';
import { print, printJson } from '../terminal';

export function register(program: Command): void {
  const github = program.command('github').description(t('See how projects stand with GitHub, and connect them'));
  const byProject = { positionals: ['project'] };
  bindLookup(github.command('status').description(t("Show each project's remote status")), {
    ask: (remotes, catalog, owner, name) =>
      (name === undefined ? catalog.projects : [catalog.findProject(name)]).map((project) =>
        remotes.statusOf(project, owner, catalog.user.config.github.check_remote),
      ),
    row: (remote) => [remote.project, remote.status, remote.origin, remote.message],
  });
  bindLookup(github.command('list').description(t("List the owner's repositories")), {
    ask: (remotes, { root }, owner) => [remotes.repositoriesOf(owner, root)].flat(),
    row: (repository) => [
      repository.nameWithOwner,
      repository.isPrivate ? t('private') : t('public'),
      repository.description,
    ],
  });
  bindOperation(github.command('add-origin'), addOrigin, byProject);
  bindOperation(github.command('set-origin'), setOrigin, byProject);
  bindOperation(github.command('create-repo'), createRepository, byProject);
  bindOperation(github.command('push'), pushBranch, byProject);
}

interface Lookup<Answer> {
  ask(
    remotes: RemoteLookup,
    catalog: Catalog,
    owner: string,
    project: string | undefined,
  ): (Answer | Error | undefined)[];
  row(answer: Answer): string[];
}

function bindLookup<Answer>(command: Command, lookup: Lookup<Answer>): void {
  const schema = v.object(targetInput());
  const collect = addInput(command, schema, ['project']);
  command.action(async () => {
    const { project, owner } = parseInput(schema, collect());
    const catalog = new Catalog(sessionOf(command).root);
    const remotes = new RemoteLookup();
    lookup.ask(remotes, catalog, ownerFor(catalog, owner), project);
    await remotes.settled();
    const answers = lookup.ask(remotes, catalog, ownerFor(catalog, owner), project).flatMap((answer) => {
      if (answer instanceof Error) throw answer;
      return answer === undefined ? [] : [answer];
    });
    if (globalsOf(command).json) printJson(answers);
    else print(table(answers.map((answer) => lookup.row(answer))) || t('Nothing was found.'));
  });
}
