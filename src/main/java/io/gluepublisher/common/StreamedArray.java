package io.gluepublisher.common;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.POJONode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * An array that stays as text in its document, whose syntax has been checked. It is parsed an item
 * at a time.
 */
public final class StreamedArray {
  private final byte[] document;
  private final int offset;
  private final int size;
  private final int firstNull;

  StreamedArray(byte[] document, int offset, int size, int firstNull) {
    this.document = document;
    this.offset = offset;
    this.size = size;
    this.firstNull = firstNull;
  }

  /** The array that a node of {@link Json#parse(byte[], Set)} stands for, if any. */
  public static Optional<StreamedArray> in(JsonNode node) {
    return node instanceof POJONode holder && holder.getPojo() instanceof StreamedArray array
        ? Optional.of(array)
        : Optional.empty();
  }

  public OptionalInt firstNull() {
    return firstNull < 0 ? OptionalInt.empty() : OptionalInt.of(firstNull);
  }

  /** The items in order. The stream must stay sequential. */
  public Stream<JsonNode> items() {
    try {
      JsonParser parser = Json.ITEM_READER.createParser(document, offset, document.length - offset);
      parser.nextToken();
      return Stream.generate(() -> next(parser)).limit(size);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JsonNode next(JsonParser parser) {
    try {
      return parser.nextToken() == JsonToken.VALUE_STRING
          ? TextNode.valueOf(parser.getText())
          : Json.ITEM_READER.readTree(parser);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** For a message that quotes the document. */
  @JsonValue
  List<JsonNode> toList() {
    return items().toList();
  }
}
