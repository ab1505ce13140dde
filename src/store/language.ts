import { config as configureTranslations } from '@vscode/l10n';
import { join } from 'node:path';
import { UserConfig } from './config';
import { readText } from './disk';
import { Files } from './files';
import { orProblem } from './scan';

let bundle: Record<string, string> = {};

/** The config's language, else the given locale's: `zh` or `en`. */
export function languageFor(locale: string): string {
  const configured = orProblem([], () => new UserConfig(new Files()).config.language);
  return configured ?? (/^zh/i.test(locale) ? 'zh' : 'en');
}

/** Every front end and the runner read the same bundles, which are in VS Code's own l10n format. */
export function useLanguage(language: string): void {
  const text = language === 'zh' ? readText(join(__dirname, '..', 'l10n', 'bundle.l10n.zh-cn.json')) : undefined;
  bundle = JSON.parse(text ?? '{}') as Record<string, string>;
  configureTranslations({ contents: bundle });
}

/** For a webview, which cannot read them itself. */
export function translations(): Record<string, string> {
  return bundle;
}
