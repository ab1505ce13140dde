import { t } from '@vscode/l10n';
import { createContext, type ComponentChildren, type JSX } from 'preact';
import { useContext, useId } from 'preact/hooks';
import type { CheckEvidence } from '../operations/check-evidence';
import type { Look } from '../operations/looks';

export const Trusted = createContext(false);

export function Icon({ icon, tone }: Look): JSX.Element {
  const [name, modifier] = icon.split('~');
  return <span aria-hidden="true" class={`codicon codicon-${name ?? ''} tone-${tone} ${modifier ?? ''}`} />;
}

interface ButtonProps {
  label: string;
  onClick: () => void;
  primary?: boolean;
  disabled?: boolean;
  /** It changes nothing, so it also works in an untrusted workspace. */
  harmless?: boolean;
}

export function Button({ label, onClick, primary, disabled, harmless }: ButtonProps): JSX.Element {
  const isTrusted = useContext(Trusted);
  return (
    <button
      type="button"
      class={primary ? 'button primary' : 'button'}
      disabled={disabled || !(isTrusted || harmless)}
      onClick={onClick}
    >
      {label}
    </button>
  );
}

export function LinkButton({ text, onClick }: { text: string; onClick: () => void }): JSX.Element {
  return (
    <button type="button" class="link" onClick={onClick}>
      {text}
    </button>
  );
}

export function Section({
  title,
  count,
  children,
}: {
  title: string;
  count?: number;
  children: ComponentChildren;
}): JSX.Element {
  const id = useId();
  return (
    <section aria-labelledby={id}>
      <h2 id={id}>
        {title}
        {count ? <span class="count">{count}</span> : null}
      </h2>
      {children}
    </section>
  );
}

export function Progress({ done, total, label }: { done: number; total: number; label: string }): JSX.Element {
  return (
    <span class="progress">
      <progress aria-label={label} value={done} max={Math.max(total, 1)} />
      <span class="muted">{`${done}/${total}`}</span>
    </span>
  );
}

export function Diff({ lines }: { lines: string[] }): JSX.Element {
  const lineOf = (line: string): JSX.Element =>
    line.startsWith('+') ? (
      <ins>{line}</ins>
    ) : line.startsWith('-') ? (
      <del>{line}</del>
    ) : (
      <span class={line.startsWith('@@') ? 'muted' : ''}>{line}</span>
    );
  return <pre class="diff">{lines.map(lineOf)}</pre>;
}

export function CheckList({ checks }: { checks: CheckEvidence[] }): JSX.Element {
  return (
    <Section title={t('Checks')}>
      <ul class="rows">
        {checks.map(({ name, text, look, passed, checker, evidence }) => (
          <li key={name} class="row">
            <Icon {...look} />
            <div class="grow">
              <span class="muted">{name}</span> {text}
              {evidence === null ? (
                <div class="muted">{checker}</div>
              ) : (
                <details open={!passed}>
                  <summary class="muted">{`${passed ? t('passed') : t('failed')} · ${checker}`}</summary>
                  <pre>{evidence}</pre>
                </details>
              )}
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
