package io.gluepublisher.source;

import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.source.export.WriteMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the caller says of an export for which a manifest is generated. Null leaves a field to the
 * folder.
 */
public record ManifestFields(
    @Nullable WriteMode mode, @Nullable Instant exportedAt, @Nullable String database) {
  /** Refuses what would make the manifest invalid, before it is stored and starts a publish. */
  public static ManifestFields parse(
      Optional<String> mode, Optional<String> exportedAt, Optional<String> database, Instant now) {
    return new ManifestFields(
        mode.map(ManifestFields::modeOf).orElse(null),
        exportedAt.map(text -> timeOf(text, now)).orElse(null),
        database.filter(name -> !name.isBlank()).orElse(null));
  }

  private static WriteMode modeOf(String text) {
    return Stream.of(WriteMode.values())
        .filter(mode -> mode.toString().equalsIgnoreCase(text))
        .findAny()
        .orElseThrow(
            () ->
                ErrorCode.SETTING_INVALID.reject(
                    "mode is '%s'. It must be overwrite, overwrite_partitions or append.", text));
  }

  private static Instant timeOf(String text, Instant now) {
    Instant time;
    try {
      time = NativeManifestReader.parseTime(text.strip());
    } catch (DateTimeException e) {
      throw ErrorCode.SETTING_INVALID.reject(
          "exported_at is '%s'. It must be ISO 8601 with an offset, such as 2025-12-10T14:30:22Z.",
          text);
    }
    if (time.isAfter(now.plus(ManifestNode.MAX_CLOCK_SKEW))) {
      throw ErrorCode.SETTING_INVALID.reject(
          "exported_at is %s, over an hour from now, and would make later exports stale. Check the time and its offset.",
          time);
    }
    return time;
  }
}
