import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Editor, needsCodeServer } from '../support/editor';
import { showcase } from '../support/showcase';
import { REPO, World } from '../support/world';

const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');
const LOOKS = [
  { name: 'light', theme: 'Light Modern', locale: 'en', width: 1400 },
  { name: 'dark zh', theme: 'Dark Modern', locale: 'zh-cn', width: 1400 },
  { name: 'contrast narrow', theme: 'Default High Contrast', locale: 'en', width: 760 },
];

describe('every webview', function () {
  this.timeout(240_000);
  before(needsCodeServer);

  for (const { name, theme, locale, width } of LOOKS) {
    it(`has no serious accessibility finding, and does not overflow: ${name}`, async () => {
      const world = new World();
      showcase(world);
      const titles = JSON.parse(
        readFileSync(join(REPO, locale === 'en' ? 'package.nls.json' : 'package.nls.zh-cn.json'), 'utf8'),
      );
      const editor = await Editor.open(world, { locale, settings: { 'workbench.colorTheme': theme } });
      await editor.page.setViewportSize({ width, height: 860 });
      await editor.status.filter({ hasText: locale === 'en' ? 'Executor' : '执行者' }).waitFor();

      const views: [string, string, string, string?][] = [
        ['overview', 'showOverview', '.row'],
        ['board', 'showBoard', '.card'],
        ['graph', 'showGraph', '.node'],
        ['review', 'reviewPlan', '.terms', 'SHO-002'],
        ['changes', 'reviewChanges', '.diff', 'API-001'],
        ['dashboard', 'showPanel', 'table', 'overview'],
        ['health', 'doctor', 'dl'],
      ];
      for (const [view, command, marker, choice] of views) {
        await editor.command(`Plan Manager: ${titles[`command.${command}`]}`);
        if (choice) await editor.pick(new RegExp(choice));
        await editor.webview.locator(marker).first().waitFor();
        await editor.screenshot(`${name} ${view}`);
        const body = editor.webview.locator('body');
        await body.evaluate(AXE);
        const { violations } = await body.evaluate(() =>
          globalThis.axe.run(document, { resultTypes: ['violations'], preload: false }),
        );
        const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
        assert.deepEqual(
          serious.flatMap(({ id, nodes }) => nodes.map((node) => `${view}: ${id}: ${node.html}`)),
          [],
        );
        assert.ok(
          await body.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth),
          `${view} overflows`,
        );
        await editor.command('View: Close All Editors');
      }
    });
  }
});
