import { runCompiled } from '../store/code-cache';

export const { activate } = runCompiled('editor', '') as typeof import('./extension');
