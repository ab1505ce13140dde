/** The shapes that people's plans take. Each phase is given as the first letter of its status, and its title. */
export const SHAPES: Record<string, { text: string; phases: string[] }> = {
  'the template': {
    text: `# Task Plan: Export
<!-- A hint that was left in. -->

## Goal
Ship the export.

## Next Step
[The single next action]

## Current Phase
Phase 1

## Phases
### Phase 1: Survey
- [x] List the columns
- [ ] Ask about dates
- **Status:** complete
### Phase 2: Build
- [ ] Write the rows
  in order
  - [x] Quote them
- [ ] Add the button
- **Owner:** backend
- **Status:** in_progress

### Phase 3: Ship
- **Status:** planned

## Errors Encountered
| Error | Attempt | Resolution |
|---|---|---|
| Timeout | 2 | Stream it |
| None | — | — |
`,
    phases: ['c Survey', 'i Build', 'p Ship'],
  },
  'Chinese with no spaces': {
    text: '## 阶段\n###第一阶段：调研\n-[x] 读文档\n-**状态：**完成\n### 第 2 阶段：实现\n-[ ] 写代码\n-**状态：**进行中\n',
    phases: ['c 调研', 'i 实现'],
  },
  'statuses in headings': {
    text: '## Phase 0: Plan ✅\n## Phase 0.5: Try `complete`\n## Phase R1 — Mend [IN PROGRESS]\n## [~] Phase 3: Test\n### Phase 2: Ship (skipped, no time)\n## ⏳ Phase 4: Rest\n',
    phases: ['c Plan', 'c Try', 'i Mend', 'i Test', 's Ship', 'p Rest'],
  },
  'headings with no status': {
    text: '# Phase 9 plan\n\n## Phase 1: Read\n### Phase 1.1: Skim\n- [x] a\n\n## Phase 2: Write\n- [x] b\n- [ ] c\n\n## Phase 3: Send\n\n## Wrap-up\n- [ ] d\n',
    phases: ['c Read', 'i Write', 'p Send'],
  },
  'bracketed words': {
    text: '## Phases\n- [complete] 1. Look\n- [in_progress] 2. Change\n\n## Key Questions\n- [ ] Why?\n',
    phases: ['c Look', 'i Change'],
  },
  'a list that headings repeat': {
    text: '## Fases\n- [x] Protocolo 0: Começo\n- [x] Fase 1: Busca\n- [ ] Fase 2: Tela (web)\n- [ ] Fase 3: Entrega\n\n## Detalhes\n\n**Fase 1: Busca (Concluída)**\n- [x] a\n\n## Fase 2: Tela\n- [/] b\n',
    phases: ['c Protocolo 0: Começo', 'c Busca', 'i Tela (web)', 'p Entrega'],
  },
  'a table, beside a status section': {
    text: '# 计划\n## 当前状态\n- 状态：进行中\n\n## 阶段追踪\n| # | 阶段 | 状态 |\n|---|---|---|\n| 0 | 骨架 | 已完成 |\n| 1 | 登录 | 未开始 |\n',
    phases: ['c 骨架', 'p 登录'],
  },
  'a dashboard': {
    text: `## Task Status Dashboard
| Status | Task | Spec Review | Plan Align |
|---|---|---|---|
| ✅ complete | Task 1: Model | PASS | PASS |
| ⏳ pending | Task 2: View | not ok | - |
| skipped | Task 3: Print | - | - |

## Session: Monday
### Phase 1: Model
- **Status:** in_progress
`,
    phases: ['c Task 1: Model', 'p Task 2: View', 's Task 3: Print'],
  },
  'a checklist for a dashboard': {
    text: '## Task Status Dashboard\n- [x] 1. Measure\n- [ ] 2. Cut\n- A remark\n\n## Session log\n- [x] Met\n',
    phases: ['c Measure', 'p Cut'],
  },
  'phases by id': {
    text: '## Verification Commands\n- [ ] [command]\n\n## Phases\n\n### clarify\n\n- **Status:** complete\n\n### plan\n\n- **Status:** pending\n',
    phases: ['c clarify', 'p plan'],
  },
  'stacked plans': {
    text: '# One\n### Phase 1: Read\nStatus: complete\n\n# Two\n### Phase 1: Read\nStatus: pending\n',
    phases: ['c Read', 'p Read'],
  },
  'steps as boxes': {
    text: '## Steps\n* [x] Trim\n* [!] Paint\n    * [x] Buy paint\n\n## Acceptance Criteria\n- [ ] Dry\n',
    phases: ['c Trim', 'b Paint'],
  },
  'tasks under a list of commands': {
    text: '## Validation Commands\n- `make`\n\n### Task 1: Route\n- [x] a\n\n### Task 2a: Page\n- [ ] b\n',
    phases: ['c Route', 'p Page'],
  },
  'a list where only what is done is marked': {
    text: '## Phases\n- Phase 1: Read ✅\n- Phase 2: Write\n',
    phases: ['c Read', 'p Write'],
  },
  'rows with no status, or one in other words': {
    text: '## Tasks\n| Task | Status |\n|-|-|\n| Read | done |\n| Write | with the editor |\n| Send | |\n',
    phases: ['c Read', 'p Write', 'p Send'],
  },
  'dated headings': {
    text: '## 2026-05-01 Phase AB: Read\n- [x] a\n\n## 2026-05-02 阶段 C：Write\n- [ ] b\n',
    phases: ['c Read', 'p Write'],
  },
  'a numbered list': {
    text: '# Task Plan\n\n## Werk\n1. **Meten**:\n   - twee keer\n2. Zagen\n',
    phases: ['p Meten', 'p Zagen'],
  },
};
