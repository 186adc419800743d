package io.gluepublisher.scan.parquet;

import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.StoredObject;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

/** Writers have used the codec LZ4 for bare blocks too, but engines read only Hadoop's frames. */
final class Lz4Framing {
  /** Room for a page's header, with its statistics. */
  private static final int MAX_READ = 64 * 1024;

  private Lz4Framing() {}

  /** A frame starts with its uncompressed length, which a bare block's first bytes far exceed. */
  static boolean isHadoops(ColumnMetaData chunk, StoredObject file, S3Storage storage) {
    long from =
        chunk.dictionary_page_offset > 0
            ? Math.min(chunk.dictionary_page_offset, chunk.data_page_offset)
            : chunk.data_page_offset;
    if (from <= 0 || from >= file.size()) {
      return false;
    }
    byte[] start = storage.readRange(file, from, (int) Math.min(MAX_READ, file.size() - from));
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(start))) {
      PageHeader page = Util.readPageHeader(in);
      DataPageHeaderV2 second = page.data_page_header_v2;
      int levels =
          second == null
              ? 0
              : second.definition_levels_byte_length + second.repetition_levels_byte_length;
      if ((second != null && !second.is_compressed) || page.uncompressed_page_size == levels) {
        return true;
      }
      in.skipNBytes(levels);
      return Integer.toUnsignedLong(in.readInt()) <= page.uncompressed_page_size;
    } catch (IOException e) {
      return false;
    }
  }
}
