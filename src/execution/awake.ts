import { spawn } from 'node:child_process';
import { startable } from '../platform/find-program';

const WINDOWS_SCRIPT =
  '(Add-Type -Name Power -Namespace Native -PassThru -MemberDefinition \'[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);\')::SetThreadExecutionState(2147483649); [Console]::In.ReadToEnd()';

/** Each holds off sleep until its input ends, which it does however this process ends. */
const INHIBITORS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ['systemd-inhibit', '--what=sleep:idle', '--who=Plan Manager', '--why=A run is in progress', 'cat'],
  darwin: ['caffeinate', '-i', '-s', 'cat'],
  win32: ['powershell.exe', '-NoProfile', '-Command', WINDOWS_SCRIPT],
};

export function inhibitorProgram(): string | undefined {
  return INHIBITORS[process.platform]?.[0];
}

/** Gives the function that lets the machine sleep again. Where nothing can keep it awake, the run goes on regardless. */
export function keepAwake(): () => void {
  const [program, ...args] = INHIBITORS[process.platform] ?? [];
  if (program === undefined) return () => undefined;
  const child = spawn(startable(program), args, { stdio: ['pipe', 'ignore', 'ignore'], windowsHide: true });
  child.on('error', () => undefined).unref();
  child.stdin.on('error', () => undefined);
  return () => child.stdin.destroy();
}
