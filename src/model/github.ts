export type RemoteStatus = 'ok' | 'missing_origin' | 'not_git' | 'repo_missing' | 'origin_mismatch' | 'github_unknown';

/** `owner/name`, with the name spelled as GitHub would spell it. */
export function expectedRepository(owner: string, projectName: string): string {
  return `${owner}/${projectName.replace(/[^\w.-]+/g, '-')}`;
}

/** An address may hold a token, which must never reach a panel. */
export function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]*@/g, '$1');
}

/** `owner/name`, if the address, in any of git's spellings, is on that host. */
export function nameOnHost(address: string, host: string): string | undefined {
  const [, addressHost, path] =
    /^(?:[a-z+]+:\/\/)?(?:[^/]*@)?([^/:@]+)(?::\d+(?=\/))?[/:]\/?(.+?)(?:\.git)?\/?$/i.exec(address) ?? [];
  return addressHost?.toLowerCase().replace(/^(ssh|www)\./, '') === host.toLowerCase() ? path : undefined;
}

export function isAddressOf(address: string, host: string, repository: string): boolean {
  return nameOnHost(address, host)?.toLowerCase() === repository.toLowerCase();
}
