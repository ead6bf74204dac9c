// Files that go with a message.

export { AttachButton, AttachmentList } from "./AttachmentList";
export { type Attachments, useAttachments } from "./useAttachments";
