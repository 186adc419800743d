package io.gluepublisher.config;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.schema.Change;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** Which changes to an existing table's schema are allowed. */
public enum SchemaPolicy {
  ANY,
  ADDITIVE,
  NONE;

  /** {@code cause} gives a file to name in the refusal. */
  public void check(List<Change> changes, Supplier<S3Uri> cause) {
    List<String> refused =
        changes.stream()
            .filter(change -> this == NONE || (this == ADDITIVE && !change.kind().isAdditive()))
            .map(Change::text)
            .toList();
    if (!refused.isEmpty()) {
      throw ErrorCode.SCHEMA_CHANGE_REFUSED.reject(
          "schema_changes=%s does not allow this: %s (see %s). Correct the export, or publish it once with"
              + " schema_changes=any.",
          this, SafeText.abbreviate(refused, 20), cause.get());
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
