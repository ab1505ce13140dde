import type { Layout } from '../../model/layouts';
import type { LayoutAdapter } from './adapter';
import { ctpAdapter } from './ctp';
import { pwfAdapter } from './pwf';
import { spAdapter } from './sp';

export const ADAPTERS: Record<Layout, LayoutAdapter> = {
  'planning-with-files': pwfAdapter,
  'superpower-planning': spAdapter,
  'context-task-planning': ctpAdapter,
};
