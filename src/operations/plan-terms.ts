/** What approving a plan agrees to: every command that will run, and every path that may be written. */
import { t } from '@vscode/l10n';
import { itemName, type Approval } from '../model/approval';
import { iterationCap } from '../model/caps';
import { shownFrom } from '../model/paths';
import { checkOf, liveItems, type Plan, type PlanItem } from '../model/plan';
import { commandsIn } from '../model/profile';
import { resolveGrant, Scope } from '../model/scope';
import { scratchNamesOf } from '../model/scratch';
import { sensitivityLabel } from '../model/sensitivity';
import type { Task } from '../model/task';
import { visible } from '../model/text';
import type { Catalog } from '../store/catalog';
import { placeOf } from '../store/place';
import { proposedProfile } from '../store/profiles';

interface CommandTerm {
  command: string;
  /** Such as "Step 2, check". */
  usedBy: string;
}

export interface PathTerm {
  /** As the plan has it, which is also how a yes names it. */
  written: string;
  /** Where it leads, when that is not plain from how it is written. */
  leadsTo: string | undefined;
  pattern: string;
  usedBy: string;
  /** Why it needs its own yes; empty when it does not. */
  sensitive: string;
  /** It already has that yes, from the last approval. */
  allowed: boolean;
  /** It names something that no plan can open, such as the plan itself. */
  guarded: boolean;
}

export interface PlanTerms {
  commands: CommandTerm[];
  /** The checks that are prose, and so are judged, not run. */
  judged: { claim: string; usedBy: string }[];
  /** Relative to the project, like all paths here. */
  taskFolder: string;
  paths: PathTerm[];
  scratch: string[];
  /** Patterns of the ignored files that are copied into the task's worktree. */
  copy: string[];
  /** The registered repositories that stay closed, whatever the paths say. */
  closedRepos: string[];
  iterationCap: number;
}

export function termsOf(catalog: Catalog, task: Task, plan: Plan, approval: Approval | undefined): PlanTerms {
  const profile = proposedProfile(catalog.files, catalog.projectOf(task).dir);
  const place = { ...placeOf(catalog, task), scratch: profile.scratch };
  const items = liveItems(plan);
  const written = [...new Set([...plan.writeExceptions, ...items.flatMap((item) => item.writeExceptions)])];
  const paths = written.map((path): PathTerm => {
    const grant = resolveGrant(place, path);
    const { base, pattern, sensitive } = grant;
    const leadsTo = shownFrom(place.project, pattern);
    return {
      written: path,
      leadsTo: leadsTo === path.replace(/^\.\/|\/$/g, '') ? undefined : leadsTo,
      pattern,
      usedBy: plan.writeExceptions.includes(path)
        ? t('Every step')
        : items
            .filter((item) => item.writeExceptions.includes(path))
            .map(itemName)
            .join(', '),
      sensitive: sensitive.map(sensitivityLabel).join(', '),
      allowed: approval?.allowed.includes(pattern) ?? false,
      guarded: Scope.nothing(place).isGuarded(base) || Scope.of(place, [path], [pattern]).basesOf(grant).length === 0,
    };
  });
  return {
    commands: [
      ...[
        { command: visible(profile.commands.setup), usedBy: t('Project, setup') },
        { command: visible(profile.commands.build), usedBy: t('Project, build') },
      ].filter(({ command }) => command !== ''),
      ...items.flatMap(commandsOf),
      ...commandsIn(profile).map((command) => ({ command: visible(command), usedBy: t('Project, before and after') })),
    ],
    judged: items.flatMap((item) => {
      const check = checkOf(item);
      return check.by === 'judgement' ? [{ claim: visible(check.claim), usedBy: itemName(item) }] : [];
    }),
    taskFolder: `${shownFrom(place.project, task.dir)}/`,
    paths,
    scratch: [...scratchNamesOf(place), t('tool and package caches')],
    copy: profile.copy.map(visible),
    closedRepos: place.repos.filter(({ isInScope }) => !isInScope).map(({ id }) => id),
    iterationCap: iterationCap(plan, task, undefined, catalog.user.config.max_iterations_per_task),
  };
}

function commandsOf(item: PlanItem): CommandTerm[] {
  return [
    ...(item.run === null ? [] : [{ command: visible(item.run), usedBy: itemName(item) }]),
    ...(item.command === null ? [] : [{ command: visible(item.command), usedBy: t('{0}, check', itemName(item)) }]),
  ];
}

export function needsOwnYes(path: PathTerm): boolean {
  return path.sensitive !== '' && !path.guarded;
}

export function describeTerms(terms: PlanTerms): string[] {
  const describePath = (path: PathTerm): string => {
    const caution = path.guarded ? t('never writable') : path.sensitive && t('SENSITIVE: {0}', path.sensitive);
    const target = path.leadsTo === undefined ? '' : ` → ${path.leadsTo}`;
    return `  ${path.written}${target}  (${[path.usedBy, caution].filter(Boolean).join('; ')})`;
  };
  return [
    terms.commands.length > 0 ? t('Commands that will run:') : t('The plan runs no command of its own.'),
    ...terms.commands.map(({ command, usedBy }) => `  ${command}  (${usedBy})`),
    ...(terms.judged.length > 0 ? [`${t('Checks that are judged, not run')}:`] : []),
    ...terms.judged.map(({ claim, usedBy }) => `  ${claim}  (${usedBy})`),
    t('Paths that may be written:'),
    `  ${terms.taskFolder}  (${t('Every step')})`,
    ...terms.paths.map(describePath),
    `  ${t('Scratch folders of ordinary tools: {0}', terms.scratch.join(', '))}`,
    ...(terms.copy.length > 0 ? [t('Ignored files copied into the worktree: {0}', terms.copy.join(', '))] : []),
    ...(terms.closedRepos.length > 0 ? [t('Repositories that stay closed: {0}', terms.closedRepos.join(', '))] : []),
    t('At most {0} iterations.', terms.iterationCap),
  ];
}
