import { runCompiled } from '../store/code-cache';

runCompiled('hook-tasks', '');
