// Gitea tells only a repository's admins what others may do. For other tokens, it is worked out from what they can see.
import * as z from 'zod';
import type { Api } from '../client/api.ts';
import { ignore, path } from '../client/http.ts';
import type { User } from '../forge.ts';
import { account, withId } from '../shared.ts';

const access = z.object({ permission: z.string(), user: withId });
const team = z.object({
  id: z.number(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullish(),
});
const ownership = z.object({ is_owner: z.boolean() });
type Team = z.infer<typeof team>;

const writes = (mode?: string) => mode === 'write' || mode === 'admin' || mode === 'owner';
const writesCode = ({ permission, units_map }: Team) =>
  permission === 'owner' || permission === 'admin' || writes(units_map?.['repo.code']);

/**
 * False also where the token cannot see enough to tell: in an organization that gives some team less than write access,
 * for a member who is not an owner and shares no writing team with the token's user.
 */
export async function giteaMayWrite(api: Api, owner: string, repo: string, user: User, self: User): Promise<boolean> {
  const { login, id } = user;
  if (Number(id) <= 0) return false;
  // Only a positive answer is reliable: Gitea reports "read" for a team whose access is set for each unit.
  const reported = await api.get(repo + path`/collaborators/${login}/permission`, access).catch(ignore(403, 404));
  if (reported?.user.id === id && writes(reported.permission)) return true;

  // Assignees are those with write access, and also members of teams that only read, or only write issues.
  const assignees = await api.list(`${repo}/assignees`, account);
  if (!assignees.some((assignee) => assignee.id === id && assignee.login === login)) return false;
  // A repository that belongs to a person answers with a 405.
  const teams = (await api.list(`${repo}/teams`, team).catch(ignore(405))) ?? [];
  if (teams.every(writesCode)) return true;

  // A team shows its members only to them and to the organization's owners.
  for (const writers of teams.filter(writesCode)) {
    const member = await api.get(path`/teams/${writers.id}/members/${login}`, withId).catch(ignore(403, 404));
    if (member?.id === id) return true;
  }
  const role = await api.get(path`/users/${login}/orgs/${owner}/permissions`, ownership).catch(ignore(403, 404));
  if (role?.is_owner) return true;

  // An assignee who is in no team is a collaborator who writes. Only a member of the organization sees all the others.
  const belongs = (name: string) =>
    api.get(
      path`/orgs/${owner}/members/${name}`,
      z.unknown().transform(() => true),
    );
  const seesMembers = await belongs(self.login).catch(ignore(403, 404));
  return seesMembers === true && !(await belongs(login).catch(ignore(404)));
}
