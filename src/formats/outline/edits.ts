/** Edits of any Markdown plan. Each changes only its own lines, and is refused unless it reads back as asked. */
export { addBox, addPhase } from './additions';
export { moveBox, movePhase } from './moves';
export { setNextStep } from './next-step';
export { setBox, setPhaseStatus } from './status-edits';
