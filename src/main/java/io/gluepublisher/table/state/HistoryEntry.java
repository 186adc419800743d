package io.gluepublisher.table.state;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.gluepublisher.common.Lists;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.WriteMode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One publish in a table's history.
 *
 * @param publishedAt null for the last export of a release that kept no history
 * @param publishedBy null if that is unknown
 * @param rows the export's own or, for a stream, the table's
 */
public record HistoryEntry(
    @JsonSetter(nulls = Nulls.FAIL) Source export,
    @Nullable Instant publishedAt,
    @Nullable String publishedBy,
    @Nullable Long rows,
    List<String> changes,
    @JsonSetter(nulls = Nulls.FAIL) Status status,
    List<Trait> traits,
    @Nullable Undo undo,
    @Nullable Reversal rolledBack) {
  /** Who began the entry's rollback, if that is known, and when. */
  public record Reversal(@Nullable String by, @JsonSetter(nulls = Nulls.FAIL) Instant at) {}

  /**
   * The export that was published.
   *
   * @param storedAt when its manifest was stored; null for a folder published by hand
   */
  public record Source(
      @Nullable UUID identity,
      @JsonSetter(nulls = Nulls.FAIL) String manifest,
      @Nullable String id,
      @Nullable WriteMode mode,
      @Nullable Instant exportedAt,
      @Nullable Instant storedAt) {
    public static Source of(Export export, WriteMode mode) {
      ExportVersion version = export.order().watermark();
      return new Source(
          export.identity(),
          export.uri().toString(),
          export.details().id(),
          mode,
          export.time(),
          version == null ? null : version.storedAt());
    }

    public @Nullable ExportVersion version() {
      return exportedAt == null || storedAt == null
          ? null
          : new ExportVersion(exportedAt, storedAt, manifest);
    }

    /** The table's parameters that name its newest export. */
    public Map<String, String> parameters() {
      return Map.of(
          StateCodec.MANIFEST, manifest,
          StateCodec.EXPORT_ID, requireNonNullElse(exportId(), ""),
          StateCodec.EXPORTED_AT, String.valueOf(exportedAt));
    }

    /** The exporter's own name for the run or, without one, the export's identity. */
    public @Nullable String exportId() {
      return id != null || identity == null ? id : identity.toString();
    }
  }

  /** How far a rollback of this entry has come. */
  public enum Status {
    PUBLISHED,
    ROLLING_BACK,
    ROLLED_BACK,
    /** An append whose rows are gone, but are in what the later entries' records restore. */
    REMOVED
  }

  /** What a rollback has to know of the publish. */
  public enum Trait {
    /** It created the table, or took it over. */
    FIRST,
    /** The table's name has the export's date, timestamp or uuid in it. */
    DATED,
    /** An append with no reset, whose files no other export has listed. */
    SEPARABLE,
    /** It stands for all of a stream's commits since the entry before it. */
    STREAMED
  }

  /**
   * Where the entry's {@link UndoRecord} is: here in base64, or in S3.
   *
   * @param isPending its publish has not committed, so the table may still use what it retains
   */
  public record Undo(
      @Nullable String inline,
      @Nullable String location,
      @JsonProperty("pending") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean isPending) {
    public Undo committed() {
      return new Undo(inline, location, false);
    }
  }

  public boolean isRolledBack() {
    return status != Status.PUBLISHED;
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** Whether both stand for one publish, whatever has become of it. */
  public boolean isSamePublish(HistoryEntry other) {
    return export.manifest.equals(other.export.manifest)
        && Objects.equals(publishedAt, other.publishedAt)
        && Objects.equals(export.exportedAt, other.export.exportedAt);
  }

  public HistoryEntry with(Status changed, @Nullable Undo record) {
    return new HistoryEntry(
        export, publishedAt, publishedBy, rows, changes, changed, traits, record, rolledBack);
  }

  public HistoryEntry withExport(Source changed) {
    return new HistoryEntry(
        changed, publishedAt, publishedBy, rows, changes, status, traits, undo, rolledBack);
  }

  HistoryEntry without(Trait trait) {
    List<Trait> left = Lists.without(traits, trait::equals);
    return new HistoryEntry(
        export, publishedAt, publishedBy, rows, changes, status, left, undo, rolledBack);
  }

  /** A run that finishes another's rollback leaves it that one's. */
  public HistoryEntry takenBack(Reversal reversal) {
    return new HistoryEntry(
        export,
        publishedAt,
        publishedBy,
        rows,
        changes,
        status,
        traits,
        undo,
        requireNonNullElse(rolledBack, reversal));
  }

  /**
   * This commit of a stream, in place of its earlier ones. The last changes to the columns stay.
   */
  public HistoryEntry continuing(HistoryEntry earlier) {
    return new HistoryEntry(
        export,
        publishedAt,
        publishedBy,
        rows,
        changes.isEmpty() ? earlier.changes : changes,
        status,
        earlier.traits,
        earlier.undo,
        null);
  }
}
