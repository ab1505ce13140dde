import assert from 'node:assert/strict';
import * as v from 'valibot';
import { setConfig } from '../../src/operations/config';
import { addOrigin, createRepository, pushBranch, setOrigin } from '../../src/operations/github';
import {
  attachSession,
  attestPlan,
  clearAttestation,
  detachSession,
  setModes,
} from '../../src/operations/layouts/pwf-operations';
import { preview, type Operation } from '../../src/operations/operation';
import { importPlans } from '../../src/operations/plan-import';
import { approvePlan } from '../../src/operations/plans';
import { setProjectProfile } from '../../src/operations/profile';
import { allowUnsandboxed, chooseAgent, setUpRoot } from '../../src/operations/setup';
import { answerRequest, requestChanges } from '../../src/operations/steering';
import { renumberTasks } from '../../src/operations/task-placement';
import { emptyTrash, purgeTrashed } from '../../src/operations/trash';
import { attestItem } from '../../src/operations/verify-by-person';
import { acceptChanges } from '../../src/review/accept';
import { openResult, takeOver } from '../../src/review/opening';
import { openPullRequest } from '../../src/review/pull-requests';
import { discardChanges, restoreChanges, rewindTask, undoStrayWrites } from '../../src/review/undo';
import { wholePlanningTool } from '../../src/mcp/planning';
import { toolsIn } from '../../src/mcp/tools';

describe('a chat', () => {
  const forAPerson: Record<string, Operation> = {
    ...{ approvePlan, attestItem, answerRequest, requestChanges, takeOver, renumberTasks, importPlans },
    ...{ openResult, restoreChanges },
    ...{ setConfig, chooseAgent, allowUnsandboxed, setProjectProfile, setUpRoot, purgeTrashed, emptyTrash },
    ...{ acceptChanges, openPullRequest, discardChanges, rewindTask, undoStrayWrites },
    ...{ addOrigin, setOrigin, createRepository, pushBranch },
    ...{ attestPlan, clearAttestation, setModes, attachSession, detachSession },
  };

  it("is refused each of a person's operations, even if a tool were to offer it", async () => {
    for (const [name, operation] of Object.entries(forAPerson)) {
      const withoutInput = { ...operation, input: () => v.object({}) };
      await assert.rejects(
        () => preview(withoutInput, { root: '/nowhere', actor: 'chat' }, {}),
        /A chat cannot do this/,
        name,
      );
    }
  });

  it('gets tools whose actions agree on the type of each field, since they share one schema', () => {
    for (const [name, tool] of Object.entries({ ...toolsIn('en'), planning: wholePlanningTool() })) {
      const types = new Map<string, string>();
      for (const { key, type } of Object.values(tool).flatMap(({ fields }) => fields)) {
        assert.equal(types.get(key) ?? type, type, `${name}.${key}`);
        types.set(key, type);
      }
    }
  });
});
