import * as z from 'zod';

export const errorReply = z.object({ error: z.string() });
export const messageReply = z.object({ message: z.string() });
export const requestReply = messageReply.extend({ token: z.string().describe('Its answer will carry this.') });
export const heartbeatEvent = z.object({});
export const openApi = z.looseObject({ openapi: z.string() });
export const session = z.object({ user: z.string(), home: z.enum(['embedded', 'kubernetes']) });

export type MessageReply = z.infer<typeof messageReply>;
export type RequestReply = z.infer<typeof requestReply>;
export type Session = z.infer<typeof session>;
