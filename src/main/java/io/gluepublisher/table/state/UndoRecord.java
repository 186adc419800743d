package io.gluepublisher.table.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.gluepublisher.common.Lists;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.table.CatalogIndex;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * What a rollback needs to take one export back. It also covers the writes that follow the export
 * and have no entry in the history, such as its retry or a repair with {@code force}.
 *
 * @param definition null if the export cannot be taken back, and this only lists metadata to delete
 * @param retained metadata that nothing but a rollback or a running query needs
 * @param commits for a stream, how much of {@code retained} each commit has added, oldest first
 */
public record UndoRecord(
    @Nullable DefinitionPatch definition,
    @JsonSetter(nulls = Nulls.FAIL) PreviousRows rows,
    List<CatalogIndex> createdIndexes,
    List<CatalogIndex> deletedIndexes,
    @JsonSetter(nulls = Nulls.FAIL) Columns columns,
    List<String> retained,
    List<Integer> commits) {
  /** A query that began before so many of a stream's commits may find its metadata gone. */
  private static final int MAX_COMMITS = 16;

  /**
   * The columns that the export added to the table, and those of the table that it did not have.
   */
  public record Columns(List<String> added, List<String> lacked) {}

  public UndoRecord withRetained(List<String> changed) {
    return new UndoRecord(
        definition, rows, createdIndexes, deletedIndexes, columns, changed, commits);
  }

  /** A stream's record after one more commit. */
  public UndoRecord releasing(List<String> released) {
    List<Integer> kept = Lists.last(Lists.plus(commits, released.size()), MAX_COMMITS);
    return new UndoRecord(
        null,
        rows,
        createdIndexes,
        deletedIndexes,
        columns,
        Lists.last(
            Lists.concat(retained, released), kept.stream().mapToInt(Integer::intValue).sum()),
        kept);
  }

  public static UndoRecord retaining(List<String> retained) {
    return new UndoRecord(
        null,
        PreviousRows.NONE,
        List.of(),
        List.of(),
        new Columns(List.of(), List.of()),
        retained,
        List.of());
  }

  /** The record as gzipped JSON. */
  public byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(StateCodec.write(this).getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Empty if it is damaged. That ends the table's history there, and stops no publish. */
  public static Optional<UndoRecord> decode(byte[] bytes) {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
      return Optional.of(
          StateCodec.read(
              new String(in.readAllBytes(), UTF_8), "an undo record", UndoRecord.class));
    } catch (IOException | ExportRejectedException e) {
      return Optional.empty();
    }
  }
}
