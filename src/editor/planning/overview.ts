import { t } from '@vscode/l10n';
import { planLook } from '../../operations/layouts/looks';
import { headlineOf, summariesOf } from '../../operations/layouts/plans';
import type { Catalog } from '../../store/catalog';
import { findPlan } from '../../store/layouts/plans';
import type { PlanRow } from '../panels/messages';

/** `project` is empty for all. */
export function planRows(catalog: Catalog, project: string): PlanRow[] {
  return summariesOf(catalog)
    .filter(({ id }) => project === '' || findPlan(catalog, id).workspace === catalog.findProject(project).dir)
    .map((plan) => ({
      id: plan.id,
      title: plan.title,
      look: planLook(plan),
      standing: `${headlineOf(plan)} · ${plan.layout}`,
      remarks: [
        [plan.phase, plan.next_step && t('Next: {0}', plan.next_step)].filter(Boolean).join(' · '),
        ...plan.problems.map(({ message }) => message),
      ].filter(Boolean),
      completion: plan.completion,
    }));
}
