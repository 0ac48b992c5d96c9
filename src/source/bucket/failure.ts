import type { BucketSpec } from '../../model/schema/sources.ts';
import { hasCode, UserError } from '../../support/errors.ts';
import { HttpError } from '../../support/http/errors.ts';
import { quoted } from '../fetch/paths.ts';
import { downloadFailure } from '../http.ts';
import { sourceLimits } from '../tree.ts';

/** Puts an error of the S3 client into words. The server's own message is left out: it may quote the access key. */
export function bucketFailure(error: unknown, spec: BucketSpec, endpoint: URL, signedIn: boolean): unknown {
  if (error instanceof HttpError) return downloadFailure(error, sourceLimits.fileBytes);
  if (error instanceof UserError || !(error instanceof Error) || 'path' in error) return error;
  const say = (what: string) => new UserError(`Bucket ${quoted(spec.bucketName)} at ${endpoint.host} ${what}`);
  if (error.name === 'InvalidBucketNameError') return say('has a name that S3 does not allow. Check bucketName.');
  if (hasCode(error, 'NoSuchBucket')) return say('does not exist. Check bucketName and endpoint.');
  if (hasCode(error, 'InvalidAccessKeyId', 'SignatureDoesNotMatch')) {
    return say('rejected the keys. Check accesskey and secretkey in the Secret in secretRef.');
  }
  if (hasCode(error, 'AccessDenied')) {
    const fix = signedIn ? 'Allow these keys s3:ListBucket and s3:GetObject.' : 'Name a Secret with keys in secretRef.';
    return say(`denied access. ${fix}`);
  }
  if (hasCode(error, 'AuthorizationHeaderMalformed', 'PermanentRedirect', 'InvalidRegion')) {
    return say('is in another region. Set region to that of the bucket.');
  }
  const status = /HTTP status: (\d+)/.exec(error.message)?.[1];
  const code = status ? `HTTP ${status}` : quoted(String('code' in error ? error.code : error.name));
  return say(`could not be read (${code}). Check that endpoint is a working S3 server.`);
}
