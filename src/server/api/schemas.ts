// The shapes of the JSON API. They give the OpenAPI file, and the types that the routes and the console share.
export * from './schemas/estate.ts';
export * from './schemas/fleet.ts';
export * from './schemas/general.ts';
export * from './schemas/objects.ts';
export * from './schemas/plans.ts';
export * from './schemas/recovery.ts';
export * from './schemas/rollouts.ts';
export * from './schemas/runs.ts';
