package io.gluepublisher.source.export;

/** The result of reading a manifest: an export, or the reason to ignore it. */
public sealed interface ReadResult permits Export, IgnoredObject {}
