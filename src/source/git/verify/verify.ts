// A GitRepository's `verify`.
import { UserError } from '../../../support/errors.ts';
import { quoted } from '../../fetch/paths.ts';
import { textOf } from '../../fetch/secrets.ts';
import { download, type Repo } from '../download.ts';
import type { ResolvedRef } from '../refs.ts';
import type { GitVerification } from '../source.ts';
import { pgpFault, pgpKeysIn } from './pgp.ts';
import type { CheckPlace } from './program.ts';
import { splitCommit, splitTag } from './signed.ts';
import { sshFault, sshKeysIn } from './ssh.ts';

/** The revision was fetched, and is not signed as `verify` demands. */
export class Unverified extends UserError {}

/** An object that has to be signed. It is cached, so that an unchanged revision is checked again without a download. */
export interface GitObject {
  type: 'commit' | 'tag';
  name: string;
  /** Its bytes as latin1. */
  text: string;
}

/** The objects of a downloaded target that the mode asks about. */
export async function objectsToVerify(repo: Repo, target: ResolvedRef, { mode }: GitVerification) {
  const git = async (...args: string[]) => (await repo.git(args, { repo: repo.dir })).toString('latin1');
  const { commit, tag, ref } = target;
  const objects: GitObject[] = [];
  if (mode?.startsWith('Tag')) {
    const name = quoted(target.label ?? commit);
    if (!tag) throw new Unverified(`spec.verify: ${name} is not a signed tag. Make one with git tag --sign.`);
    await download(repo, { commit: tag, ref });
    // Only the server's list of refs has said so far that the tag leads to this commit.
    if ((await git('rev-parse', `${tag}^{commit}`)).trim() !== commit) {
      throw new Unverified(`spec.verify: the tag ${name} is not for commit ${commit}. Check the server.`);
    }
    const text = await git('cat-file', 'tag', tag);
    // Whoever may push could otherwise offer an old signed tag as the newest version.
    const ownName = Buffer.from(/^tag (.*)$/m.exec(text)?.[1] ?? '', 'latin1').toString();
    if (`refs/tags/${ownName}` !== ref) {
      throw new Unverified(`spec.verify: the tag ${name} was made as ${quoted(ownName)}. Sign a tag of its own name.`);
    }
    objects.push({ type: 'tag', name, text });
  }
  if (mode !== 'Tag') objects.push({ type: 'commit', name: commit, text: await git('cat-file', 'commit', commit) });
  return objects;
}

/** As in Flux, an entry holds SSH keys if its name ends in `.sshpub`, and otherwise PGP keys. */
function keysIn(secret: GitVerification['keys']) {
  const entries = Object.entries(secret).map(([name, value]) => {
    const isSsh = name.endsWith('.sshpub');
    return { name, isSsh, keys: (isSsh ? sshKeysIn : pgpKeysIn)(textOf(value)) };
  });
  return {
    ssh: entries.flatMap(({ isSsh, keys }) => (isSsh ? keys : [])),
    pgp: entries.flatMap(({ isSsh, keys }) => (isSsh ? [] : keys)),
    unread: entries.filter(({ keys }) => !keys.length).map(({ name }) => quoted(name)),
  };
}

/** Throws unless each object is signed by one of the keys. */
export async function verifyObjects(objects: GitObject[], verify: GitVerification, place: CheckPlace): Promise<void> {
  const keys = keysIn(verify.keys);

  async function faultOf({ type, text }: GitObject): Promise<string | undefined> {
    const { payload, signature } = type === 'tag' ? splitTag(text) : splitCommit(text);
    if (!signature) return 'is not signed';
    const bytes = Buffer.from(payload, 'latin1');
    if (signature.startsWith('-----BEGIN PGP SIGNATURE-----')) return pgpFault(bytes, signature, keys.pgp, place);
    if (signature.startsWith('-----BEGIN SSH SIGNATURE-----')) return sshFault(bytes, signature, keys.ssh, place);
    return 'has a signature that is neither PGP nor SSH. X.509 signatures, such as those of gitsign, are not supported';
  }

  for (const object of objects) {
    const fault = await faultOf(object);
    if (!fault) continue;
    const unread = keys.unread.length
      ? ` No key can be read from ${keys.unread.join(', ')}: give armoured PGP keys, or SSH keys without options under a name that ends in .sshpub.`
      : '';
    const fix = 'Sign it with a key that is in the Secret in verify.secretRef.';
    throw new Unverified(`spec.verify: ${object.type} ${object.name} ${fault}. ${fix}${unread}`);
  }
}
