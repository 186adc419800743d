package io.gluepublisher.source.export;

import io.gluepublisher.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * A partition key that the manifest or path_pattern declares.
 *
 * @param value the partition value of all the files, if it is not in their paths
 * @param level the minimum number of folders between the table's location and this key's folder
 */
public record DeclaredKey(String name, @Nullable Type type, @Nullable String value, int level) {
  /** Ends the table's name for a key whose own name belongs to a column with other values. */
  public static final String SUFFIX = "_partition";

  public static String withoutSuffix(String key) {
    return key.replaceFirst("(" + SUFFIX + ")+$", "");
  }

  public DeclaredKey(String name, @Nullable Type type, @Nullable String value) {
    this(name, type, value, 0);
  }
}
