import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { checkInPlace, listInPlace, showInPlace } from '../../operations/layouts/plans';
import * as pwf from '../../operations/layouts/pwf-operations';
import * as sp from '../../operations/layouts/sp-operations';
import {
  activateInPlace,
  addToPlan,
  archiveInPlace,
  createInPlace,
  finishInPlace,
  moveInPlan,
  pauseInPlace,
  resumeInPlace,
  setNextStep,
  setPhase,
  tickBox,
} from '../../operations/layouts/steering';
import { attestationLabel } from '../../store/layouts/pwf';
import { bindOperation, bindQuery } from '../bind';
import { showCheck, showList, showPlan, showShelved } from '../planning-text';
import { sessionOrHere } from '../session';
import { registerStateTasks } from './state-tasks';

const byId = { positionals: ['id'] };

export function register(program: Command): void {
  const planning = program
    .command('planning')
    .description(t('See and steer task_plan.md and .planning/ plans where they lie'));
  bindQuery(planning.command('list'), listInPlace, { show: showList });
  bindQuery(planning.command('show'), showInPlace, { ...byId, show: showPlan });
  bindQuery(planning.command('check'), checkInPlace, { ...byId, show: showCheck, fails: ({ complete }) => !complete });
  bindOperation(planning.command('create'), createInPlace, { positionals: ['title'], session: sessionOrHere });
  bindOperation(planning.command('activate'), activateInPlace, byId);
  bindOperation(planning.command('phase'), setPhase, { positionals: ['phase', 'status'] });
  bindOperation(planning.command('tick'), tickBox, { positionals: ['box'] });
  bindOperation(planning.command('add'), addToPlan, { positionals: ['text'] });
  bindOperation(planning.command('move'), moveInPlan);
  bindOperation(planning.command('next'), setNextStep, { positionals: ['text'] });
  bindOperation(planning.command('pause'), pauseInPlace, byId);
  bindOperation(planning.command('resume'), resumeInPlace, byId);
  bindOperation(planning.command('finish'), finishInPlace, byId);
  bindOperation(planning.command('archive'), archiveInPlace, byId);
  registerPlanningWithFiles(planning);
  registerSuperpowerPlanning(planning);
  registerStateTasks(planning);
}

function registerPlanningWithFiles(planning: Command): void {
  planning.commandsGroup('planning-with-files:');
  bindOperation(planning.command('attest'), pwf.attestPlan, byId);
  bindQuery(planning.command('attestation'), pwf.readAttestation, {
    ...byId,
    show: ({ id, state, attested }) =>
      [`${id}: ${attestationLabel(state)}`, attested && `SHA-256: ${attested}`].join('\n').trim(),
    fails: ({ state }) => state !== 'attested',
  });
  bindOperation(planning.command('unattest'), pwf.clearAttestation, byId);
  bindOperation(planning.command('mode'), pwf.setModes, { positionals: ['modes'] });
  bindOperation(planning.command('attach'), pwf.attachSession, { positionals: ['session'] });
  bindOperation(planning.command('detach'), pwf.detachSession, { positionals: ['session'] });
}

function registerSuperpowerPlanning(planning: Command): void {
  planning.commandsGroup('superpower-planning:');
  bindQuery(planning.command('state'), sp.readDashboardState, { session: sessionOrHere, show: ({ state }) => state });
  bindOperation(planning.command('stash'), sp.stashDashboard, { positionals: ['name'] });
  bindQuery(planning.command('stashes'), sp.listStashes, { show: showShelved });
  bindOperation(planning.command('restore'), sp.restoreStash, { positionals: ['name'] });
  bindQuery(planning.command('archives'), sp.searchArchives, { positionals: ['text'], show: showShelved });
  bindOperation(planning.command('reset'), sp.resetDashboard);
}
