import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import regexp from 'eslint-plugin-regexp';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** Each layer may import those before it. */
const CORE = [
  'model',
  'formats',
  'core',
  'store',
  'platform',
  'execution',
  'worktrees',
  'operations',
  'verification',
  'review',
  'runner',
  'strategist',
];
/** These may import the whole core, and not each other. */
const FRONT_ENDS = ['editor', 'cli', 'mcp', 'hooks'];
const WITHOUT_IO = ['model', 'formats', 'core'];
const LAYERS = [...CORE, ...FRONT_ENDS, 'webview'];

function boundariesOf(layer) {
  const allowed = layer === 'webview' ? [] : CORE.includes(layer) ? CORE.slice(0, CORE.indexOf(layer)) : CORE;
  const forbidden = LAYERS.filter((other) => other !== layer && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${forbidden.join('|')})/`,
      message: `${layer}/ may not import that layer. See docs/architecture.md.`,
      allowTypeImports: layer === 'webview',
    },
  ];
  if (layer !== 'editor') patterns.push({ regex: '^vscode$', message: 'Only editor/ imports vscode.' });
  if (WITHOUT_IO.includes(layer)) patterns.push({ regex: '^node:(?!path$)', message: `${layer}/ does no I/O.` });
  const dynamicImport = `ImportExpression[source.value=/^(\\.\\.\\x2F)+(${forbidden.join('|')})\\x2F/]`;
  return {
    files: [`src/${layer}/**`],
    ignores: ['**/*.json'],
    rules: {
      '@typescript-eslint/no-restricted-imports': ['error', { patterns }],
      'no-restricted-syntax': ['error', { selector: dynamicImport, message: patterns[0].message }],
    },
  };
}

export default defineConfig(
  globalIgnores(['dist', 'out', '.vscode-test']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**/*.ts'], extends: [tseslint.configs.recommended], languageOptions: { globals: globals.mocha } },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { regexp },
    rules: {
      // A pattern that backtracks exponentially hangs on one line of a user's file.
      'regexp/no-super-linear-backtracking': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': 'error',
    },
  },
  LAYERS.map(boundariesOf),
);
