import { World } from '../support/world';

describe('a mistyped command', () => {
  it("is explained in the user's language", () => {
    const world = new World();
    world.refuses(/^plan-manager: There is no command "lst"\.\nTry: list\n$/, 'task', 'lst');
    world.refuses(/^plan-manager: Too many arguments/, 'task', 'read', 'two', 'words');
    world.env.LANG = 'zh_CN.UTF-8';
    world.refuses(/没有选项“--note”。\n.*--notes/, 'task', 'create', '--note', 'x');
    world.refuses(/--title 需要一个值/, 'task', 'create', '--title');
  });
});
