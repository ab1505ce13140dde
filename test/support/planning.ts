import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { REPO, type World } from './world';

export const TASK_PLAN = `# Task Plan: Export invoices

## Goal

Let a customer download invoices as CSV.

## Next Step

Write the CSV encoder.

## Phases

### Phase 1: Survey

- [x] List the invoice fields
- **Status:** complete

### Phase 2: Build

- [x] Add the route
- [ ] Write the encoder
  - [ ] Quote commas
- [ ] Stream large files
- **Status:** in_progress

### Phase 3: Ship

- [ ] Tell support
- **Status:** pending

## Errors Encountered

| Error | Attempt | Resolution |
|-------|---------|------------|
| Totals were rounded twice | 1 | Kept cents as integers |
`;

export const DASHBOARD = `# Progress Log

## Task Status Dashboard

| Task | Status | Spec Review | Key Outcome |
|------|--------|-------------|-------------|
| Sketch the cache | ✅ complete | PASS | one layer is enough |
| Build the cache | ⏳ pending | - | |

## Error Log

| Timestamp | Error | Attempt | Resolution |
|-----------|-------|---------|------------|
|           |       | 1       |            |
`;

/** Real planning files, where a checkout has them beside it. */
export const CORPUS = [join(REPO, '../shared/corpus/planning')].find((dir) => existsSync(dir));

export function copyCase(world: World, name: string) {
  cpSync(join(CORPUS!, name), world.root, { recursive: true });
  return JSON.parse(world.read('expected.json'));
}
