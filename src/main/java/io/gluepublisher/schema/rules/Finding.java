package io.gluepublisher.schema.rules;

import io.gluepublisher.error.SafeText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One trait of an export.
 *
 * @param subjects the columns, keys, files or tables that have it
 * @param file one that has the first column or key
 */
public record Finding(Rule rule, List<String> subjects, @Nullable String file, String detail) {
  /** Starts with the code, which never changes. */
  String problem(boolean namesFile) {
    return "%s: %s%s: %s%s."
        .formatted(
            rule.code(),
            SafeText.abbreviate(subjects, subjects.get(0).startsWith("s3://") ? 3 : 25),
            namesFile && file != null ? ", as in " + file : "",
            rule.trait(),
            detail.isEmpty() ? "" : " (" + detail + ")");
  }
}
