// Tells credentials by their names.

/** Whether a backend's setting is a credential, and so no part of the state's location. */
export const isCredential = (setting: string): boolean =>
  /access_key|secret_key|token|password|client_secret|credentials|client_key|private_key|encryption_key|customer_key/.test(
    setting,
  );

/** Whether the value of an environment variable has to be masked. */
export const maybeSecret = (name: string): boolean => /KEY|TOKEN|SECRET|PASS|CREDENTIAL/i.test(name);

const placeOrRole =
  /ENDPOINT|KMS|(^|[_-])(URL|URI|ADDR|ADDRESS|HOST|HOSTNAME|SERVER|REGION|ZONE|LOCATION|ROLE|ARN|ACCOUNT|PROJECT|TENANT|SUBSCRIPTION)([_-](ID|NAME))?$|(^|[_-])KEY[_-](NAME|PREFIX)$/i;

/** Whether a name says where the engine works, or as whom. Such a value is an input, whatever else the name has. */
export const namesPlaceOrRole = (name: string): boolean => placeOrRole.test(name);

const otherWords = /KEYCLOAK|KEYSTONE|KEY_?VAULT|SECRETS_?MANAGER|BYPASS|COMPASS|PASSTHROUGH/gi;

/** Whether an environment variable is a credential. */
export const isCredentialVariable = (name: string): boolean =>
  maybeSecret(name.replace(otherWords, '')) && !namesPlaceOrRole(name);

const placeWords =
  /ENDPOINT|REGION|ZONE|LOCATION|ROLE|PROFILE|ACCOUNT|PROJECT|TENANT|SUBSCRIPTION|CLUSTER|CONTEXT|NAMESPACE|WORKSPACE|HOST|SERVER|ADDR|(^|[_-])(URL|URI|ARN|ENV|ENVIRONMENT|STAGE)S?($|[_-])/i;

/** Most ephemeral variables are credentials, whatever they are called. One that configures a provider may not be. */
export const isEphemeralCredential = (name: string): boolean =>
  isCredentialVariable(name) || !(placeWords.test(name) || namesPlaceOrRole(name));
