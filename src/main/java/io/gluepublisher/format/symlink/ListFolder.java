package io.gluepublisher.format.symlink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.Upload;
import io.gluepublisher.format.PartitionState;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.table.state.FileLedger;
import io.gluepublisher.table.state.PartitionWatermarks;
import io.gluepublisher.table.state.StateCodec;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A folder that a symlink table points at: a list of files, and its ledger. Neither is ever
 * changed. New ones get a new folder, so the write to Glue is the moment of change. Its name starts
 * with the ledger's checksum.
 */
record ListFolder(S3Uri folder) {
  /** The stored ledger of one list. */
  record StoredLedger(
      int epoch,
      @JsonInclude(JsonInclude.Include.ALWAYS) @JsonSetter(nulls = Nulls.FAIL)
          FileLedger exports) {}

  /** {@code attempt} ends the name, so that a list never reuses a folder that is being deleted. */
  static PartitionState create(
      S3Uri root, String attempt, StoredLedger ledger, PartitionWatermarks watermarks) {
    String stored = StateCodec.writeBare(ledger);
    ListFolder own = new ListFolder(root.child(checksumOf(stored) + "-" + attempt + "/"));
    return new PartitionState(
        own.folder.toString(),
        Optional.of(ledger.exports.statistics()),
        watermarks.withPreviousList(null),
        null,
        null,
        List.of(
            new Upload(own.ledger(), stored.getBytes(UTF_8)),
            new Upload(own.list(), textOf(ledger.exports))));
  }

  S3Uri list() {
    return folder.child("symlink.txt");
  }

  /** Engines skip a name that starts with an underscore. */
  S3Uri ledger() {
    return folder.child("_files.json");
  }

  /** Whether it was made for these files. */
  boolean isFor(StoredLedger ledger) {
    return hasChecksumOf(StateCodec.writeBare(ledger))
        || hasChecksumOf(
            StateCodec.writeBare(
                new StoredLedger(ledger.epoch, ledger.exports.withoutChecksums())));
  }

  private boolean hasChecksumOf(String stored) {
    return folder.name().startsWith(checksumOf(stored));
  }

  private static String checksumOf(String stored) {
    return Export.hash(stored).toString().replace("-", "");
  }

  boolean isIntact(FileLedger ledger, S3Storage storage) {
    return storage.list(folder).size() == 2 && lists(ledger, storage);
  }

  boolean lists(FileLedger ledger, S3Storage storage) {
    return Arrays.equals(textOf(ledger), storage.readMetadata(list()).orElse(null));
  }

  /** A blank line fails every query, so an empty list has no line at all. */
  private static byte[] textOf(FileLedger ledger) {
    return ledger.files().keySet().stream()
        .map(uri -> uri + "\n")
        .collect(joining())
        .getBytes(UTF_8);
  }

  /** Empty if the ledger is gone. Versions from before the table's epoch are left out. */
  Optional<FileLedger> read(S3Storage storage, int epoch) {
    return storage
        .readMetadata(ledger())
        .map(
            bytes -> {
              String text = new String(bytes, UTF_8);
              StoredLedger stored = StateCodec.read(text, ledger(), StoredLedger.class);
              if (!hasChecksumOf(text)) {
                throw StateCodec.damaged(ledger());
              }
              return stored.epoch == epoch ? stored.exports : stored.exports.withoutVersions();
            });
  }
}
