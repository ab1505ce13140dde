import type * as vscode from 'vscode';

/** The language of `.task` and `.project`. */
export const RECORD_LANGUAGE = 'plan-manager';
export const RECORD_DOCUMENTS: vscode.DocumentFilter = { scheme: 'file', language: RECORD_LANGUAGE };
/** Any of these may be a plan; each provider asks the workspace whether it is. */
export const PLAN_DOCUMENTS: vscode.DocumentFilter = { scheme: 'file', pattern: '**/*.md' };
