/** Every command. It is loaded when the first one is run. */
import type * as vscode from 'vscode';
import { Panels } from '../panels/panels';
import { planningCommands } from '../planning/commands';
import type { RunFollower } from '../run-follower';
import { StrategistLog } from '../strategist-dialogue';
import type { ViewOptions } from '../tree/view-options';
import type { Workspace } from '../workspace';
import { arrangingCommands } from './arranging';
import { commentCommands } from './comments';
import { connectingCommands } from './connecting';
import { githubCommands } from './github';
import { housekeepingCommands } from './housekeeping';
import { importCommands } from './importing';
import { memoryCommands } from './memory';
import { planCommands } from './plans';
import { projectCommands } from './projects';
import type { Commands } from './register';
import { repositoryCommands } from './repositories';
import { reviewCommands } from './reviewing';
import { runCommands } from './runs';
import { steeringCommands } from './steering';
import { stepCommands } from './steps';
import { strategistCommands } from './strategy';
import { taskCommands } from './tasks';
import { viewCommands } from './views';

export function commandTable(
  context: vscode.ExtensionContext,
  workspace: Workspace,
  follower: RunFollower,
  viewOptions: ViewOptions,
): Commands {
  const panels = new Panels(context.extensionUri, workspace);
  const strategistLog = new StrategistLog();
  context.subscriptions.push(panels, strategistLog);
  return {
    ...projectCommands(workspace),
    ...taskCommands(workspace),
    ...arrangingCommands(workspace),
    ...planCommands(workspace, panels, follower),
    ...strategistCommands(workspace, panels, strategistLog),
    ...memoryCommands(workspace, strategistLog),
    ...stepCommands(workspace),
    ...importCommands(workspace),
    ...runCommands(workspace, follower),
    ...steeringCommands(workspace, follower),
    ...reviewCommands(workspace, panels, follower),
    ...viewCommands(workspace, panels, viewOptions),
    ...housekeepingCommands(workspace),
    ...connectingCommands(),
    ...githubCommands(workspace),
    ...repositoryCommands(workspace),
    ...planningCommands(workspace),
    ...commentCommands(workspace),
  };
}
