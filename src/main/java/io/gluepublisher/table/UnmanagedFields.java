package io.gluepublisher.table;

/**
 * The fields of a table or partition that a publish does not manage. Glue's updates replace the
 * whole entry, so these are sent back as they were read.
 */
public interface UnmanagedFields {
  UnmanagedFields NONE = new UnmanagedFields() {};
}
