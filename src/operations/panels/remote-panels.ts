import { t } from '@vscode/l10n';
import type { Remote } from '../../execution/remotes';
import type { Project } from '../../model/project';
import { ownerFor } from '../github';
import { facts, projectCell, prose, table, type Block, type PanelContext } from './panel';

export function showsRemotes({ catalog }: PanelContext): boolean {
  const { enabled, owner } = catalog.user.config.github;
  return enabled && owner !== '';
}

function meanwhile({ remotes }: PanelContext): string {
  return remotes ? t('checking') : t('not checked in an untrusted workspace');
}

/** What is known so far. It never waits. */
export function remoteFor(context: PanelContext, project: Project): Record<Exclude<keyof Remote, 'project'>, string> {
  const { catalog, request, remotes } = context;
  const remote = remotes?.statusOf(project, ownerFor(catalog, request.owner), catalog.user.config.github.check_remote);
  const blank = { expected: '', origin: '', url: '' };
  if (remote instanceof Error) return { ...blank, status: 'github_unknown', message: remote.message };
  return remote ?? { ...blank, status: meanwhile(context), message: '' };
}

export function remoteFacts(context: PanelContext, project: Project): Block {
  const { status, expected, origin, url, message } = remoteFor(context, project);
  return facts('GitHub', [
    [t('Status'), status],
    [t('Expected repository'), expected],
    [t('Origin'), origin],
    [t('Address'), url],
    [t('Remark'), message],
  ]);
}

function whenOwned(context: PanelContext, blocks: () => Block[]): Block[] {
  const hasOwner = context.request.owner ?? context.catalog.user.config.github.owner;
  return hasOwner ? blocks() : prose('', t('No GitHub owner is set. Set github.owner in the config.'));
}

export function remote(context: PanelContext): Block[] {
  const { catalog, request } = context;
  const name = request.project ?? request.target;
  return whenOwned(context, () => {
    const rows = (name === undefined ? catalog.projects : [catalog.findProject(name)]).map((project) => {
      const { status, expected, origin, message } = remoteFor(context, project);
      return [projectCell(project.name), status, expected, origin, message];
    });
    return [
      table(
        '',
        [t('Project'), t('Status'), t('Expected repository'), t('Origin'), t('Remark')],
        rows,
        t('There is no project yet.'),
      ),
    ];
  });
}

export function githubStatus(context: PanelContext): Block[] {
  const { enabled, owner, check_remote } = context.catalog.user.config.github;
  const settings = facts('', [
    ['github.owner', context.request.owner ?? owner],
    ['github.enabled', String(enabled)],
    ['github.check_remote', String(check_remote)],
  ]);
  return [settings, ...remote(context)];
}

export function repositories(context: PanelContext): Block[] {
  const { catalog, request, remotes } = context;
  return whenOwned(context, () => {
    const found = remotes?.repositoriesOf(ownerFor(catalog, request.owner), catalog.root);
    if (!Array.isArray(found)) return prose('', found?.message ?? meanwhile(context));
    const rows = found.map(({ nameWithOwner, isPrivate, description }) => [
      nameWithOwner,
      isPrivate ? t('private') : t('public'),
      description,
    ]);
    return [table('', [t('Name'), t('Visibility'), t('Description')], rows, t('There are no repositories.'))];
  });
}
