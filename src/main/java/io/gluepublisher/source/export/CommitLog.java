package io.gluepublisher.source.export;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A writer's record of which files under a folder are the table's. The folder also keeps files that
 * were replaced or never committed.
 */
public record CommitLog(Kind kind, S3Uri root) {
  /** Each kind, the prefix of its files below the root, and the paths that show it. */
  public enum Kind {
    DELTA("Delta", "_delta_log/", ".+"),
    HUDI("Hudi", ".hoodie", "/.+|_partition_metadata[^/]*"),
    ICEBERG("Iceberg", "metadata/", "[^/]*\\.metadata\\.json(\\.gz)?"),
    PAIMON("Paimon", "manifest/manifest-list-", "[^/.]+"),
    SPARK_STREAMING("Spark streaming", "_spark_metadata/", "[0-9]+(\\.compact)?");

    private final String title;
    private final String prefix;
    private final Pattern path;

    Kind(String title, String prefix, String rest) {
      this.title = title;
      this.prefix = prefix;
      this.path = Pattern.compile("(?s)((?:.*?/)??)" + Pattern.quote(prefix) + "(?:" + rest + ")");
    }

    @Override
    public String toString() {
      return title;
    }
  }

  private static final List<Kind> KINDS = List.of(Kind.values());

  /** The log that an object is part of. */
  public static Optional<CommitLog> of(S3Uri object) {
    for (Kind kind : KINDS) {
      if (object.key().contains(kind.prefix)) {
        Matcher match = kind.path.matcher(object.key());
        if (match.matches()) {
          return Optional.of(new CommitLog(kind, object.top().child(match.group(1))));
        }
      }
    }
    return Optional.empty();
  }

  /** What the keys of the log's files start with. */
  public S3Uri prefix() {
    return root.child(kind.prefix);
  }

  public PublishException refusal(String problem) {
    return ErrorCode.LAYOUT_INVALID.reject(
        "%s is a table with %s's commit log, %s. Export its rows as plain Parquet, or list the live files in a manifest. If the log is a leftover, add %s* to exclude_files.",
        root, kind, problem, kind.prefix);
  }
}
