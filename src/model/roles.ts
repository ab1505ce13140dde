import { t } from '@vscode/l10n';
import { Refusal } from './problem';

export const ROLES = ['strategist', 'executor'] as const;
export type Role = (typeof ROLES)[number];

/** Who is asking. Anything started inside a run is an agent. A chat is a model that acts for a person, outside a run. */
export type Actor = 'person' | 'chat' | 'agent';

export function roleLabel(role: Role): string {
  return role === 'strategist' ? t('Strategist') : t('Executor');
}

export function assertRole(current: Role, needed: Role): void {
  if (current === needed) return;
  throw needed === 'executor'
    ? new Refusal(t('The strategist plans and never executes. Switch to executor first.'), 'switch-to-executor')
    : new Refusal(
        t('The executor does not draft plans or edit projects. Switch to strategist first.'),
        'switch-to-strategist',
      );
}

export function assertOutsideRun(actor: Actor): void {
  if (actor === 'agent') throw new Refusal(t('Only a person can do this, and not from inside a run.'));
}

/** For whatever stands for a person's yes. */
export function assertNotChat(actor: Actor): void {
  if (actor === 'chat')
    throw new Refusal(t('A chat cannot do this. A person can, in the editor or on the command line.'));
}
