import { unescape as decode } from 'node:querystring';

/**
 * The repository as `organization/project/name`. On Azure DevOps Server, a collection stands for the organization. The
 * forms of the path are:
 * - `[prefix/]organization/project/_git/name`, without the project if that has the repository's name
 * - `[DefaultCollection/]project/_git/name` at organization.visualstudio.com
 * - `v3/organization/project/name` over SSH to the hosted service
 */
export function readAzureUrl(host: string, path: string): { repository: string; prefix: string } | undefined {
  const parts = path.split('/').map((part) => decode(part));
  if (/^(ssh\.dev\.azure|vs-ssh\.visualstudio)\.com$/.test(host) && parts[0] === 'v3' && parts.length === 4)
    return { repository: parts.slice(1).join('/'), prefix: '' };
  const [marker, name] = parts.splice(-2);
  if (marker !== '_git' || !name) return undefined;
  const organization = /^([^.]+)\.visualstudio\.com$/.exec(host)?.[1];
  if (organization) parts.splice(0, parts[0]?.toLowerCase() === 'defaultcollection' ? 1 : 0, organization);
  // `tfs` is the folder under which a server is installed by default.
  if (parts.length === (parts[0] === 'tfs' && host !== 'dev.azure.com' ? 2 : 1)) parts.push(name);
  if (parts.length < 2) return undefined;
  return {
    repository: [...parts.slice(-2), name].join('/'),
    prefix: parts.slice(0, -2).map(encodeURIComponent).join('/'),
  };
}
