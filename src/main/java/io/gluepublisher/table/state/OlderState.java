package io.gluepublisher.table.state;

import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.WriteMode;
import io.gluepublisher.table.BasicStatistics;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Fills in what a table lacks if it was last published before there were histories and times of
 * publishing.
 */
public final class OlderState {
  private OlderState() {}

  /** A history of the newest export alone, as far as the table tells. */
  static History history(Map<String, String> parameters, TableState state) {
    String manifest = parameters.get(StateCodec.MANIFEST);
    if (manifest == null) {
      return History.EMPTY;
    }
    Optional<ExportVersion> latest =
        Optional.ofNullable(state.order().latest())
            .filter(version -> version.uri().equals(manifest));
    WriteMode mode =
        latest.filter(version -> version.equals(state.order().floor())).isPresent()
            ? WriteMode.OVERWRITE
            : null;
    HistoryEntry.Source export =
        new HistoryEntry.Source(
            null,
            manifest,
            parameters.get(StateCodec.EXPORT_ID),
            mode,
            latest.map(ExportVersion::exportedAt).orElse(null),
            latest.map(ExportVersion::storedAt).orElse(null));
    Long rows = mode == null ? null : BasicStatistics.rowsIn(parameters);
    return History.EMPTY.plus(
        new HistoryEntry(
            export,
            null,
            null,
            rows,
            List.of(),
            HistoryEntry.Status.PUBLISHED,
            List.of(),
            null,
            null));
  }

  /** The plain parameter has no checksum, so it counts only where no document has the time. */
  static @Nullable Instant exportedAt(Map<String, String> parameters, TableState state) {
    String manifest = parameters.get(StateCodec.MANIFEST);
    ExportVersion latest = state.order().latest();
    if (latest != null && latest.uri().equals(manifest)) {
      return latest.exportedAt();
    }
    return UnexpectedErrors.orEmpty(
            () ->
                History.of(parameters, state)
                    .lastEntry(
                        entry ->
                            !entry.isRolledBack() && entry.export().manifest().equals(manifest))
                    .map(entry -> entry.export().exportedAt()))
        .or(() -> Optional.ofNullable(StateCodec.instant(parameters, StateCodec.EXPORTED_AT)))
        .orElse(latest == null ? null : latest.exportedAt());
  }

  /** The time of the last publish or else, that of its manifest. */
  public static @Nullable Instant filesStoredBy(Map<String, String> parameters, TableState state) {
    Instant published = StateCodec.instant(parameters, StateCodec.PUBLISHED_AT);
    ExportVersion latest = state.order().latest();
    return published != null || latest == null ? published : latest.storedAt();
  }
}
