import { mkdirSync, mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import { chromium, type Locator, type Page } from 'playwright-core';
import { startCodeServer } from '../../scripts/code-server.mjs';
import { REPO, tools, until, type World } from './world';

const OFFLINE_FLAGS = [
  '--disable-gpu',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const UI_TIMEOUT_MS = 25_000;
export const VSIX = join(REPO, 'plan-manager.vsix');

export interface LaunchOptions {
  trusted?: boolean;
  settings?: object;
  vsix?: string;
  locale?: string;
  /** A `.code-workspace` file to open in place of the root. */
  workspace?: string;
  /** The folder of another extension to load. */
  beside?: string;
}

/** Starts code-server and a browser, both of which end with the world. */
export async function launchBrowser(
  world: World,
  { vsix, locale = 'en', workspace, beside, ...options }: LaunchOptions,
) {
  const dir = mkdtempSync(join(world.dir, 'vscode-'));
  // Extensions get a language only once some language pack claims it. An empty one will do.
  const afterInstall = () => {
    const translations = { vscode: world.write(join(dir, 'pack.json'), '{"contents": {}}') };
    const extensions = [{ extensionIdentifier: { id: 'empty.pack' }, version: '1.0.0' }];
    if (locale !== 'en')
      world.write(
        join(dir, 'data/languagepacks.json'),
        JSON.stringify({ [locale]: { hash: 'x', label: locale, translations, extensions } }),
      );
  };
  const server = await startCodeServer({
    command: tools.codeServer,
    dir,
    env: world.env,
    vsix,
    locale,
    afterInstall,
    ...options,
  });
  world.cleanups.push(() => server.stop());
  const browser = await chromium.launch({
    executablePath: tools.chromium,
    args: OFFLINE_FLAGS,
    env: { HOME: dir, PATH: '/usr/bin:/bin' },
  });
  world.cleanups.push(() => browser.close());
  const page = await browser.newPage({ locale, viewport: { width: 1400, height: 860 } });
  page.setDefaultTimeout(UI_TIMEOUT_MS);
  const url = new URL(server.url);
  url.searchParams.set(workspace ? 'workspace' : 'folder', workspace ?? world.root);
  if (beside)
    url.searchParams.set(
      'payload',
      JSON.stringify([['extensionDevelopmentPath', `vscode-remote://${url.host}${beside}`]]),
    );
  return { page, url, close: () => browser.close().then(server.stop) };
}

export function needsCodeServer(this: Mocha.Context) {
  if (!tools.codeServer) this.skip();
  // VS Code itself drops a click or a file event now and then. The reporter prints each first failure.
  if (process.env.CI) this.test?.parent?.eachTest((test) => test.retries(1));
}

/** A VS Code window with the packaged extension installed, driven as a person would. */
export class Editor {
  private constructor(
    readonly page: Page,
    readonly close: () => Promise<void>,
  ) {}

  static async open(world: World, options: LaunchOptions = {}) {
    const settings = {
      'window.menuStyle': 'custom',
      'editor.minimap.enabled': false,
      'editor.wordWrap': 'on',
      ...options.settings,
    };
    const { page, url, close } = await launchBrowser(world, { vsix: VSIX, ...options, settings });
    const editor = new Editor(page, close);
    world.cleanups.push(() => page.isClosed() || editor.screenshot('last'));
    await page.goto(url.href);
    if (options.trusted === false) await page.getByRole('button', { name: /No, I don't trust/ }).click();
    await editor.showView();
    return editor;
  }

  /** Returns the window that `openWindow` causes to open. */
  async waitForNewWindow(openWindow: () => Promise<void>) {
    const [page] = await Promise.all([this.page.context().waitForEvent('page'), openWindow()]);
    page.setDefaultTimeout(UI_TIMEOUT_MS);
    const editor = new Editor(page, () => page.close());
    await editor.showView();
    return editor;
  }

  /** A window that is still starting moves its icons, and may yet open the Explorer over our view. */
  private async showView() {
    const icon = this.page.locator('.activitybar .action-item:has(a[aria-label^="Plan Manager"])');
    const filled = this.sidebar
      .locator('[id="workbench.view.extension.planManager"]')
      .locator('.monaco-list-row, .welcome-view-content p, .message:not(.hide)');
    const show = async () => {
      if (await filled.first().isVisible()) return true;
      if (!(await icon.getAttribute('class'))?.includes('checked')) await icon.click();
      return false;
    };
    await until('our view shows', show, 60_000);
    // The icon's tooltip would cover the first row.
    await this.page.mouse.move(0, 0);
  }

  get status() {
    return this.page.locator('[id="plan-manager.plan-manager.role"]');
  }

  get sidebar() {
    return this.page.locator('.part.sidebar');
  }

  get badge() {
    return this.page.locator('.activitybar .action-item:has(a[aria-label^="Plan Manager"]) .badge-content');
  }

  /** The webview that is in front. */
  get webview() {
    return this.page.frameLocator('iframe.webview.ready:visible').frameLocator('#active-frame');
  }

  row(name: string | RegExp) {
    return this.sidebar.getByRole('treeitem', { name });
  }

  lens(name: string | RegExp, tags = ':is(a, span)') {
    const text = typeof name === 'string' ? new RegExp(`^\\s*${name}\\s*$`) : name;
    return this.page.locator(`.codelens-decoration > ${tags}`).filter({ hasText: text }).first();
  }

  /** While other extensions start, VS Code shows the lenses that it remembers as plain text, which takes no click. */
  clickLens(name: string | RegExp) {
    return this.lens(name, 'a').click();
  }

  toast(text: string | RegExp) {
    return this.page.locator('.notification-toast').filter({ hasText: text }).first();
  }

  /** A webview that is still loading or forwarding a key can take the focus, which closes the palette. */
  async command(title: string) {
    const row = this.page.locator('.quick-input-list .monaco-list-row').filter({ hasText: title }).first();
    const choose = async () => {
      await this.page.locator('.part.statusbar').focus();
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-box input').fill(`>${title}`, { timeout: 2_000 });
      await row.click({ timeout: 4_000 });
      return true;
    };
    await until(`the palette takes "${title}"`, () => choose().catch(() => false));
  }

  async pick(text: string | RegExp) {
    await this.page.locator('.quick-input-list .monaco-list-row').filter({ hasText: text }).first().click();
  }

  /** Waits for the question, so that the answer cannot land in the one before. */
  async answer(question: string | RegExp, text: string) {
    await this.page.locator('.quick-input-widget .quick-input-message').filter({ hasText: question }).waitFor();
    await this.page.locator('.quick-input-box input').fill(text);
    await this.page.keyboard.press('Enter');
  }

  async openFile(name: string) {
    await this.page.locator('.part.statusbar').focus();
    await this.page.keyboard.press('ControlOrMeta+P');
    await this.page.locator('.quick-input-box input').fill(name);
    await this.pick(basename(name));
    await this.page.locator(`.part.editor .monaco-editor[data-uri$="/${basename(name)}"]`).waitFor();
  }

  /** Returns the directory in the quick pick that Open Result and Take Over show. */
  async readOfferedWorktree() {
    await this.page.getByPlaceholder('Open the files of').waitFor();
    const row = this.page.locator('.quick-input-list .monaco-list-row', { hasText: 'In a Terminal' });
    return row.locator('.label-description').innerText();
  }

  async dialog(button: string) {
    await this.page.locator('.monaco-dialog-box').getByRole('button', { name: button, exact: true }).click();
  }

  async inline(row: Locator, action: string) {
    await row.hover();
    await row.getByRole('button', { name: action, exact: true }).click();
  }

  async menu(row: Locator, item: string) {
    const entry = this.page.getByRole('menuitem', { name: item }).first();
    // A window learns late that its folder is trusted, and a menu that is already open does not change.
    await until(`the menu offers "${item}"`, async () => {
      await row.click({ button: 'right' });
      if (await entry.isEnabled({ timeout: 3_000 }).catch(() => false)) return true;
      await this.page.keyboard.press('Escape');
      await this.page.getByRole('menu').first().waitFor({ state: 'hidden' });
    });
    await entry.hover({ force: true });
    // A menu ignores the mouse for its first moments.
    await until(`the menu takes "${item}"`, async () => {
      await entry.click({ delay: 150, timeout: 2_000 }).catch(() => undefined);
      return !(await entry.isVisible());
    });
  }

  async drag(from: Locator, to: Locator) {
    const { mouse } = this.page;
    // A tree fills in level by level, which moves the rows below.
    await until('the rows are at rest', async () => {
      const places = async () => JSON.stringify([await from.boundingBox(), await to.boundingBox()]);
      const before = await places();
      await this.page.waitForTimeout(500);
      return before === (await places());
    });
    const [start, end] = [(await from.boundingBox())!, (await to.boundingBox())!];
    await mouse.move(start.x + start.width / 2, start.y + 4);
    await mouse.down();
    await mouse.move(start.x + start.width / 2 + 12, start.y + 8, { steps: 4 });
    await mouse.move(end.x + end.width / 2, end.y + end.height / 2, { steps: 12 });
    await mouse.move(end.x + end.width / 2 + 2, end.y + end.height / 2);
    await mouse.up();
  }

  /** The glyph shows only if the mouse moves after the editor has learned where comments may go. */
  async startComment(onLine: string) {
    // Lenses push the lines down as they arrive.
    await this.lens(/./).waitFor();
    const open = async () => {
      await this.page.mouse.move(0, 0);
      await this.page.locator('.part.editor .view-line', { hasText: onLine }).click();
      await this.page.locator('.comment-range-glyph.line-hover').first().click({ timeout: 2_000 });
      return true;
    };
    await until('a comment opens', () => open().catch(() => false));
  }

  /** Leaves the window ready for the next test, keeping a picture of a failure. */
  async tidy(test: Mocha.Test | undefined) {
    if (test?.state === 'failed') await this.screenshot(`failed ${test.title.replace(/\W+/g, ' ')}`);
    await this.page.keyboard.press('Escape');
    await this.command('Notifications: Clear All Notifications');
    await this.command('View: Close All Editors');
  }

  /** Replaces the text of the editor in front, without saving it. */
  async retype(text: string) {
    await this.page
      .locator('.part.editor .monaco-editor .view-lines')
      .first()
      .click({ position: { x: 400, y: 60 } });
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.page.evaluate((pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', pasted);
      document.activeElement?.dispatchEvent(
        new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }),
      );
    }, text);
  }

  /** For people to look at, in `out/screenshots`. */
  async screenshot(name: string) {
    mkdirSync(join(REPO, 'out/screenshots'), { recursive: true });
    await this.page.screenshot({ path: join(REPO, `out/screenshots/${name}.png`) });
  }
}
