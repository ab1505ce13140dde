import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { readingsOf } from '../model/paths';
import type { Scope } from '../model/scope';

/**
 * What makes a permission request unacceptable: the paths out of scope, or the request's title where it names
 * none. Shell commands carry no dependable paths, so they are left to the sandbox and the audit.
 */
export function objectionsTo(call: ToolCallUpdate, scope: Scope): string[] {
  const title = call.title ?? call.toolCallId;
  // Leaving the asking mode would end these requests altogether.
  if (call.kind === 'switch_mode') return [title];
  if (call.kind !== 'edit' && call.kind !== 'delete' && call.kind !== 'move') return [];
  const paths = new Set([
    ...(call.locations ?? []).map((location) => location.path),
    ...(call.content ?? []).flatMap((content) => (content.type === 'diff' ? [content.path] : [])),
  ]);
  if (paths.size === 0) return [title];
  const { place } = scope;
  return [...paths].filter(
    (path) => !readingsOf(place.workDir, path).every((reading) => scope.allows(place.realPath(reading))),
  );
}
