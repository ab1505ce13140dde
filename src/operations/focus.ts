/** Which task or plan is meant. A selector resolves or fails, and among several we never guess. */
import { t } from '@vscode/l10n';
import { isLive, type ActivePlan, type InPlacePlan, type Layout, type PlanEntry } from '../model/layouts';
import { Refusal } from '../model/problem';
import { aFew } from '../model/text';
import { bindingOf, writerOf } from '../store/bindings';
import { onlyOne, type Catalog } from '../store/catalog';
import { planEntriesOf } from '../store/layouts/discovery';
import { activeByDefault, findPlan, matchingPlans, plansBoundTo, plansOf, READERS } from '../store/layouts/plans';
import { pinned, sessionKey } from './binding';
import { planSubject } from './layouts/plan-subject';
import { taskFinder, taskSubject, type Finder, type Subject } from './subject';

export const finder: Finder = {
  named(catalog, reference) {
    const plans = matchingPlans(catalog, reference).map((plan) => planSubject(catalog, plan));
    if (plans.length === 0 && catalog.projects.length > 0) return taskFinder.named(catalog, reference);
    const tasks = catalog.matchingTasks(reference).map((task) => taskSubject(catalog, task));
    return onlyOne([...tasks, ...plans], reference, ({ id }) => id, t('There is no plan "{0}".', reference));
  },
  bound(catalog, binding) {
    if (binding.layout === undefined) return taskFinder.bound(catalog, binding);
    // A layout's own bindings are the truth: its scripts may have changed them since.
    if (READERS[binding.layout].boundName) return finder.boundByLayout?.(catalog, binding.key);
    // Once it is gone, its id may be another plan's name or title.
    const plan = matchingPlans(catalog, binding.taskId).find(({ dir }) => dir === binding.task);
    if (!plan) throw new Refusal(t('There is no plan "{0}".', binding.taskId));
    return planSubject(catalog, plan);
  },
  boundByLayout(catalog, key) {
    const [plan] = plansBoundTo(catalog, key);
    return plan && planSubject(catalog, plan);
  },
};

function boundSubject(catalog: Catalog): Subject | undefined {
  const key = sessionKey();
  if (key === undefined) return undefined;
  const binding = bindingOf(key);
  if (binding?.root === catalog.root) return finder.bound(catalog, binding);
  return finder.boundByLayout?.(catalog, key);
}

/** An agent's shell knows nothing of a binding by prompt, so the asker may be the writer of another plan. */
function planByDefault(catalog: Catalog): Subject {
  const plan = planInFocus(catalog, undefined);
  const all = plansOf(catalog);
  const hasConversation = (one: InPlacePlan): boolean => {
    const writer = planSubject(catalog, one).writer();
    return writer !== undefined && bindingOf(writer) !== undefined;
  };
  if (all.some((other) => other.dir !== plan.dir && isLive(other) && hasConversation(other)))
    throw new Refusal(t('Name the plan: {0}.', aFew(all.map(({ id }) => id))));
  return planSubject(catalog, plan);
}

export function subjectInFocus(catalog: Catalog, id: string | undefined): Subject {
  const named = id ?? process.env.PLAN_MANAGER_TASK_DIR ?? pinned()?.reference;
  const chosen = named === undefined ? boundSubject(catalog) : finder.named(catalog, named);
  if (chosen) return chosen;
  const tasks = catalog.tasks.filter(({ status }) => status === 'in_progress');
  if (tasks.length === 0 && planEntriesOf(catalog).length > 0) return planByDefault(catalog);
  const [only, another] = tasks;
  // A task that some conversation is bound to is never another's by default.
  if (!only || another || writerOf(only.dir) !== undefined || activeByDefault(catalog).length > 0)
    throw new Refusal(t('Name the task.'));
  return taskSubject(catalog, only);
}

/** With no selector, there may be one for each workspace. A selector that names one of our tasks is not about plans. */
export function activePlans(catalog: Catalog, id?: string): ActivePlan[] {
  if (id !== undefined) return [{ plan: findPlan(catalog, id), reason: 'named' }];
  const pin = pinned();
  const { plan } = (pin ? finder.named(catalog, pin.reference) : boundSubject(catalog)) ?? {};
  return plan ? [{ plan, reason: pin?.by ?? 'binding' }] : activeByDefault(catalog);
}

/** A lone plan is meant even while it is paused or finished. With `layout`, plans of the others are no rivals. */
export function planInFocus(catalog: Catalog, id: string | undefined, layout?: Layout): InPlacePlan {
  const fits = (plan: PlanEntry): boolean => layout === undefined || plan.layout === layout;
  const certain = activePlans(catalog, id).filter(({ reason }) => reason !== 'newest');
  const [selected] = certain;
  if (selected && selected.reason !== 'pointer' && selected.reason !== 'only') {
    if (!fits(selected.plan)) throw new Refusal(t('A plan of {0} cannot do this.', selected.plan.layout));
    return selected.plan;
  }
  const all = planEntriesOf(catalog).filter(fits);
  const active = certain.map(({ plan }) => plan).filter(fits);
  const [only, another] = all.length === 1 ? all : active;
  const isSole = new Set(activeByDefault(catalog).flatMap(({ plan }) => (fits(plan) ? plan.workspace : []))).size <= 1;
  if (only && !another && isSole) return findPlan(catalog, only.id);
  throw new Refusal(
    all.length === 0
      ? t('There is no plan of {0} here.', layout ?? 'planning-with-files, superpower-planning, context-task-planning')
      : t('Name the plan: {0}.', aFew(all.map((plan) => plan.id))),
  );
}

/** A person at a terminal has no key, and is nobody's observer. */
export function assertWriter(subject: Subject): void {
  const key = sessionKey();
  if (key !== undefined && subject.isObserver(key))
    throw new Refusal(
      t(
        'Only the writer of {0} changes its shared files. Use a role or a delegate. Its writer: {1}',
        subject.id,
        subject.writer() ?? '-',
      ),
    );
}

export function planToEdit(catalog: Catalog, id: string | undefined, layout?: Layout): InPlacePlan {
  const plan = planInFocus(catalog, id, layout);
  assertWriter(planSubject(catalog, plan));
  return plan;
}
