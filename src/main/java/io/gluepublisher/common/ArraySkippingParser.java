package io.gluepublisher.common;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives the arrays of some fields as one token each, a {@link StreamedArray}, so that a tree leaves
 * them out.
 */
final class ArraySkippingParser extends JsonParserDelegate {
  private static final int TOKENS_BETWEEN_CHECKS = 1 << 16;

  private final byte[] document;
  private final Set<String> fields;
  private @Nullable StreamedArray skipped;
  private int tokens;

  ArraySkippingParser(JsonParser parser, byte[] document, Set<String> fields) {
    super(parser);
    this.document = document;
    this.fields = fields;
  }

  @Override
  public @Nullable JsonToken nextToken() throws IOException {
    if (++tokens % TOKENS_BETWEEN_CHECKS == 0) {
      Heap.requireRoom();
    }
    skipped = null;
    if (delegate.nextToken() == JsonToken.START_ARRAY
        && delegate.currentName() != null
        && fields.contains(delegate.currentName())) {
      // Only UTF-8 has byte offsets. An array in another encoding joins the tree.
      long offset = delegate.currentTokenLocation().getByteOffset();
      skipped = offset < 0 ? null : skipArray((int) offset);
    }
    return currentToken();
  }

  @Override
  public @Nullable String nextFieldName() throws IOException {
    skipped = null;
    return delegate.nextFieldName();
  }

  /** Reads every token, so that malformed text is found now and where a tree would find it. */
  private StreamedArray skipArray(int offset) throws IOException {
    int size = 0;
    int firstNull = -1;
    for (int depth = 1; depth > 0; ) {
      JsonToken token = delegate.nextToken();
      if (depth == 1 && !token.isStructEnd()) {
        firstNull = firstNull < 0 && token == JsonToken.VALUE_NULL ? size : firstNull;
        size++;
      }
      if (token == JsonToken.VALUE_STRING) {
        delegate.streamReadConstraints().validateStringLength(delegate.getTextLength());
      }
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
    }
    return new StreamedArray(document, offset, size, firstNull);
  }

  @Override
  public @Nullable JsonToken currentToken() {
    return skipped == null ? delegate.currentToken() : JsonToken.VALUE_EMBEDDED_OBJECT;
  }

  @Override
  public int currentTokenId() {
    return skipped == null ? delegate.currentTokenId() : JsonToken.VALUE_EMBEDDED_OBJECT.id();
  }

  @Override
  public @Nullable Object getEmbeddedObject() {
    return skipped;
  }
}
