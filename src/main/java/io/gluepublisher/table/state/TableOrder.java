package io.gluepublisher.table.state;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.gluepublisher.common.Lists;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.WriteMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What ordering needs to know of a table's exports. Its size is bounded.
 *
 * @param epoch raised by each reset
 * @param floor the last overwrite; every older export is stale
 * @param latest the newest export of any mode
 * @param applied the last exports to have been published in full
 * @param unfinished exports that began to change the table and have not committed
 * @param rolledBack the exports that a rollback took back, and that the floor has not passed
 */
public record TableOrder(
    int epoch,
    @Nullable ExportVersion floor,
    @Nullable ExportVersion latest,
    List<UUID> applied,
    List<Unfinished> unfinished,
    @Nullable AppliedSettings settings,
    List<RolledBack> rolledBack) {
  private static final int MAX_ROLLED_BACK = 200;
  private static final int MAX_EXPORTS = 50;

  /**
   * An export that is half done, whether it was creating the table, and whether it was a stream's.
   */
  public record Unfinished(
      @JsonSetter(nulls = Nulls.FAIL) UUID export,
      boolean creating,
      @JsonProperty("stamp") @Nullable ExportVersion version,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean streamed) {}

  /** An export that stays out until it is published with reset. */
  public record RolledBack(
      @JsonSetter(nulls = Nulls.FAIL) UUID export,
      @JsonSetter(nulls = Nulls.FAIL) Instant exportedAt) {}

  public static TableOrder empty(int epoch) {
    return new TableOrder(epoch, null, null, List.of(), List.of(), null, List.of());
  }

  public boolean isRolledBack(Export export) {
    return rolledBack.stream().anyMatch(entry -> entry.export.equals(export.identity()));
  }

  /**
   * Takes an export out, and keeps its replays out. If it was the newest, {@code newest} now is.
   */
  public TableOrder without(UUID export, ExportVersion version, @Nullable ExportVersion newest) {
    List<UUID> kept = Lists.without(applied, export::equals);
    List<RolledBack> all =
        Lists.plus(rolledBackBut(export), new RolledBack(export, version.exportedAt()));
    ExportVersion last = version.equals(latest) ? newest : latest;
    return new TableOrder(
        epoch,
        floor,
        last,
        kept,
        unfinishedBut(export),
        settingsFor(kept),
        Lists.last(all, MAX_ROLLED_BACK));
  }

  private List<RolledBack> rolledBackBut(UUID export) {
    return Lists.without(rolledBack, entry -> entry.export.equals(export));
  }

  private List<Unfinished> unfinishedBut(UUID export) {
    return Lists.without(unfinished, entry -> entry.export.equals(export));
  }

  private @Nullable AppliedSettings settingsFor(List<UUID> nowApplied) {
    return settingsOrDefaults().following(applied, nowApplied);
  }

  /** As if nothing had been published, though the exports that were rolled back stay out. */
  public TableOrder withoutOrder() {
    return new TableOrder(epoch + 1, null, null, List.of(), List.of(), null, rolledBack);
  }

  public boolean isUnfinished(Export export) {
    return unfinished.stream().anyMatch(entry -> entry.export.equals(export.identity()));
  }

  public boolean isCreating(Export export) {
    return unfinished.stream()
        .anyMatch(entry -> entry.creating && entry.export.equals(export.identity()));
  }

  public boolean isStale(Export export) {
    return export.order().isOlderThan(floor);
  }

  /** Whether a newer export has changed the table. */
  public boolean isLate(Export export) {
    return export.order().isOlderThan(latest);
  }

  /** A folder published by hand is a replay only if nothing else has been published since. */
  public boolean isReplay(Export export) {
    return export.isByHand() ? hasOnly(export) : applied.contains(export.identity());
  }

  /** Whether an applied export was published under the settings with this digest. */
  public boolean hadSettings(Export export, @Nullable UUID digest) {
    return Objects.equals(digest, settingsOrDefaults().digest())
        && applied.indexOf(export.identity()) >= settingsOrDefaults().outdated();
  }

  /** The history for an export that is published under the settings with this digest. */
  public TableOrder under(@Nullable UUID digest) {
    AppliedSettings changed =
        Objects.equals(digest, settingsOrDefaults().digest())
            ? settings
            : new AppliedSettings(digest, applied.size());
    return new TableOrder(epoch, floor, latest, applied, unfinished, changed, rolledBack);
  }

  /** Whether a reset to this export would give the same history. */
  public boolean isResetTo(Export export) {
    return hasOnly(export) && Objects.equals(floor, export.order().watermark());
  }

  private boolean hasOnly(Export export) {
    return applied.equals(List.of(export.identity())) && unfinished.isEmpty();
  }

  /** Whether this export may be published already, though it is no longer in {@code applied}. */
  public boolean mayHaveForgotten(Export export, WriteMode mode) {
    if (!(export.order() instanceof ExportVersion version)) {
      return mode != WriteMode.OVERWRITE;
    }
    // A rollback shortens a list that was full.
    return applied.size() + rolledBack.size() >= MAX_EXPORTS
        && ExportVersion.ORDER.compare(version, latest) <= 0
        && (mode != WriteMode.OVERWRITE || version.equals(floor));
  }

  public TableOrder resetTo(Export export) {
    List<RolledBack> others = rolledBackBut(export.identity());
    return new TableOrder(
        epoch + 1, export.order().watermark(), null, List.of(), List.of(), null, others);
  }

  /**
   * Records an export's place before its first partition is written, so that the order is known
   * even if the run dies.
   *
   * @param touchesRows false for a partial export with no files, which makes no other export late
   * @param isStreamed it takes the place of a stream's unfinished commit, whose events come again
   *     in any batch
   */
  public TableOrder begin(
      Export export, WriteMode mode, boolean touchesRows, boolean creating, boolean isStreamed) {
    ExportVersion version = export.order().watermark();
    boolean isOverwrite = mode == WriteMode.OVERWRITE;
    boolean forgetsAll = export.isByHand() || (isOverwrite && !isLate(export));
    List<UUID> kept = forgetsAll ? List.of() : Lists.without(applied, export.identity()::equals);
    List<Unfinished> begun = new ArrayList<>(unfinishedBut(export.identity()));
    begun.removeIf(
        entry ->
            isOverwrite
                ? !export.order().isOlderThan(entry.version)
                : isStreamed && entry.streamed);
    begun.add(new Unfinished(export.identity(), creating, version, isStreamed));
    ExportVersion newest =
        isOverwrite || touchesRows ? ExportVersion.newer(latest, version) : latest;
    Instant passed = isOverwrite && version != null ? version.exportedAt() : Instant.MIN;
    return new TableOrder(
        epoch,
        isOverwrite ? ExportVersion.newer(floor, version) : floor,
        isOverwrite && export.isByHand() ? null : newest,
        kept,
        Lists.last(begun, MAX_EXPORTS),
        settingsFor(kept),
        Lists.without(rolledBack, entry -> entry.exportedAt.isBefore(passed)));
  }

  public TableOrder finish(Export export) {
    List<UUID> all = Lists.last(Lists.plus(applied, export.identity()), MAX_EXPORTS);
    List<Unfinished> others = unfinishedBut(export.identity());
    return new TableOrder(epoch, floor, latest, all, others, settingsFor(all), rolledBack);
  }

  private AppliedSettings settingsOrDefaults() {
    return requireNonNullElse(settings, new AppliedSettings(null, 0));
  }

  public void warnOfUnfinished(Findings findings) {
    for (Unfinished export : unfinished) {
      String uri = export.version == null ? "a folder published by hand" : export.version.uri();
      findings.add(Rule.UNFINISHED_EXPORT, uri);
    }
  }

  /** Whether the last change to have begun, of those that are unfinished, is a stream's. */
  public boolean hasBegunStream() {
    return Lists.last(unfinished, 1).stream().anyMatch(Unfinished::streamed);
  }
}
