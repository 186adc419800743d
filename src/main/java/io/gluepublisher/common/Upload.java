package io.gluepublisher.common;

/** An object that is yet to be written. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
public record Upload(S3Uri uri, byte[] bytes) {}
