/** Links a context-task-planning task to its spec: an OpenSpec change or capability, or a Spec Kit feature. */
import { t } from '@vscode/l10n';
import { basename, join, resolve } from 'node:path';
import * as v from 'valibot';
import { noSpec, SPEC_PROVIDERS, type SpecContext, type TaskState } from '../../formats/layouts/ctp-state';
import { driftOf } from '../../model/drift';
import type { InPlacePlan } from '../../model/layouts';
import { shownFrom } from '../../model/paths';
import { Refusal } from '../../model/problem';
import { aFew } from '../../model/text';
import type { Catalog } from '../../store/catalog';
import { exists, isFolder, listFolder } from '../../store/disk';
import { CTP, readTaskState } from '../../store/layouts/ctp-state';
import { orProblem } from '../../store/scan';
import { planInFocus } from '../focus';
import { choice, line } from '../inputs';
import { defineOperation, defineQuery } from '../operation';
import { reposOf } from '../repos/checkouts';
import { asciiSlug } from './adapter';
import { ctpRepoTask } from './ctp-repos';
import { editState } from './ctp-state';
import { edited, openCtpTask } from './ctp-tasks';
import { planReference } from './plans';

const ARTIFACTS = ['proposal.md', 'spec.md', 'design.md', 'plan.md', 'tasks.md'];
const SHELVES = [
  { provider: 'openspec', path: 'openspec/changes', holds: (dir: string) => basename(dir) !== 'archive' },
  { provider: 'openspec', path: 'openspec/specs', holds: (dir: string) => exists(join(dir, 'spec.md')) },
  {
    provider: 'spec-kit',
    path: 'specs',
    holds: (dir: string) => /^\d+-/.test(basename(dir)) && exists(join(dir, 'spec.md')),
  },
] as const;
const LEAST_SHARED_WORDS = 2;

export interface SpecCandidate {
  provider: SpecContext['provider'];
  /** From the workspace; after its repository's id and a colon, where the task has several. */
  ref: string;
  dir: string;
  artifacts: string[];
}

function candidatesFor(catalog: Catalog, plan: InPlacePlan): SpecCandidate[] {
  const repos = reposOf(ctpRepoTask(catalog, plan));
  const places = [
    ...(repos.some(({ home }) => home === plan.workspace) ? [] : [{ prefix: '', checkout: plan.workspace }]),
    ...repos.map(({ id, checkout }) => ({ prefix: repos.length > 1 ? `${id}:` : '', checkout })),
  ];
  return places.flatMap(({ prefix, checkout }) => {
    const refOf = (path: string): string => prefix + shownFrom(plan.workspace, path);
    return SHELVES.flatMap(({ provider, path, holds }) =>
      (orProblem([], () => listFolder(join(checkout, path))) ?? [])
        .map(({ name }) => join(checkout, path, name))
        .filter((dir) => !basename(dir).startsWith('.') && isFolder(dir) && holds(dir))
        .sort()
        .map((dir) => ({
          provider,
          ref: refOf(dir),
          dir,
          artifacts: ARTIFACTS.map((name) => join(dir, name))
            .filter(exists)
            .map(refOf),
        })),
    );
  });
}

/** Those that fit best: by the task's own name, else by the words that they share with it, else all. */
function likeliest(candidates: SpecCandidate[], state: TaskState): SpecCandidate[] {
  const about = [state.slug, state.title, state.goal, ...state.acceptance_criteria].join(' ').replaceAll('-', ' ');
  const scores = candidates.map(({ dir }) => {
    const name = basename(dir).replace(/^\d+-/, '');
    if ([state.slug, asciiSlug(state.title)].includes(name)) return Infinity;
    const { length } = driftOf(name.replaceAll('-', ' '), about).shared;
    return length < LEAST_SHARED_WORDS ? 0 : length;
  });
  return candidates.filter((_candidate, at) => scores[at] === Math.max(...scores));
}

export interface SpecFinding {
  id: string;
  /** `detected` is one clear candidate, which is not linked yet. */
  status: SpecContext['status'];
  ref: string | null;
  /** The likeliest first. */
  candidates: SpecCandidate[];
}

function specOf(catalog: Catalog, plan: InPlacePlan): SpecFinding & { best: SpecCandidate[] } {
  const state = readTaskState(catalog.files, plan);
  const all = candidatesFor(catalog, plan);
  const best = likeliest(all, state);
  const [only, another] = best;
  const linked = state.spec_context.status === 'linked' && state.spec_context.primary_ref;
  return {
    id: plan.id,
    status: linked ? 'linked' : detectionOf(best),
    ref: linked || (only && !another ? only.ref : null),
    candidates: [...new Set([...best, ...all])],
    best,
  };
}

export const detectSpec = defineQuery({
  describe: () => t('Show the spec that a state.json task is linked to, or those that could be its'),
  input: () => v.object({ id: planReference() }),
  read(catalog, input): SpecFinding {
    const { id, status, ref, candidates } = specOf(catalog, planInFocus(catalog, input.id, CTP));
    return { id, status, ref, candidates };
  },
});

function chooseSpec(catalog: Catalog, plan: InPlacePlan, ref: string | undefined): Omit<SpecCandidate, 'dir'> {
  const { candidates, best } = specOf(catalog, plan);
  const path = resolve(plan.workspace, ref ?? '');
  const named = candidates.filter(
    (candidate) => [candidate.ref, basename(candidate.dir)].includes(ref ?? '') || candidate.dir === path,
  );
  const [only, another] = ref === undefined ? best : named;
  if (only && another)
    throw new Refusal(
      t('Several specs could be meant. Name one: {0}.', aFew((ref === undefined ? best : named).map((one) => one.ref))),
    );
  if (only) return only;
  if (ref === undefined) throw new Refusal(t('No OpenSpec or Spec Kit spec was found. Name a file or an address.'));
  if (/^https?:\/\//.test(ref)) return { provider: 'generic', ref, artifacts: [] };
  if (!exists(path)) throw new Refusal(t('There is no spec at {0}.', path));
  return { provider: 'generic', ref: shownFrom(plan.workspace, path), artifacts: [] };
}

export const linkSpec = defineOperation({
  chat: true,
  describe: () => t('Link a state.json task to its spec'),
  input: () =>
    v.object({
      ref: v.optional(line(t('Its name, path or address; by default, the one that is detected'))),
      provider: v.optional(choice(t('The kind of spec'), SPEC_PROVIDERS)),
      id: planReference(),
    }),
  propose(context, { id, ref, provider }) {
    const plan = openCtpTask(context.catalog, id);
    const spec = chooseSpec(context.catalog, plan, ref);
    editState(context, plan, 'A spec was linked.', ({ spec_context: earlier }) => ({
      spec_context: {
        mode: 'linked',
        provider: provider ?? spec.provider,
        status: 'linked',
        primary_ref: spec.ref,
        artifact_refs: spec.artifacts,
        summary: earlier.primary_ref === spec.ref ? earlier.summary : [],
      },
    }));
    return edited(t('Link {0} to {1}', plan.id, spec.ref), plan);
  },
});

export const clearSpec = defineOperation({
  chat: true,
  describe: () => t("Remove a state.json task's link to its spec"),
  input: () => v.object({ id: planReference() }),
  propose(context, { id }) {
    const plan = openCtpTask(context.catalog, id);
    editState(context, plan, 'The link to its spec was removed.', () => ({ spec_context: noSpec() }));
    return edited(t('Remove the link of {0} to its spec', plan.id), plan);
  },
});

function detectionOf(best: readonly unknown[]): 'none' | 'detected' | 'ambiguous' {
  if (best.length === 0) return 'none';
  return best.length === 1 ? 'detected' : 'ambiguous';
}
