package io.gluepublisher.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.error.UnexpectedErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Parses JSON strictly, and writes it as ASCII. */
public final class Json {
  /** A tree takes up to 100 bytes for a token, and may have two thirds of the heap. */
  private static final long MAX_TOKENS = Runtime.getRuntime().maxMemory() / 150;

  private static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxTokenCount(MAX_TOKENS).build())
                  .build())
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          // Users' text then cannot control a terminal, and each character is one byte.
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .build();

  private Json() {}

  /** Text that is not JSON. Only {@link #reason} can quote the text. */
  public static final class Malformed extends Exception {
    private static final long serialVersionUID = 1L;
    private final String reason;

    private Malformed(String where, String reason) {
      super(where, null, false, false);
      this.reason = reason;
    }

    public String where() {
      return requireNonNull(getMessage());
    }

    public String reason() {
      return reason;
    }
  }

  public static JsonNode parse(byte[] bytes) throws Malformed {
    try (JsonParser parser = MAPPER.createParser(bytes)) {
      JsonNode tree = treeOf(parser);
      if (tree == null) {
        throw new Malformed("at its start", "it is empty");
      }
      return tree;
    } catch (JacksonException e) {
      JsonLocation at = e.getLocation();
      String where =
          at == null ? "somewhere" : "at line " + at.getLineNr() + ", column " + at.getColumnNr();
      throw new Malformed(where, e.getOriginalMessage().replaceAll(" ?\\([^(]*\\[Source: .*", ""));
    } catch (IOException e) {
      throw new Malformed("in its encoding", e.toString());
    }
  }

  /** Whether the text at least starts as a JSON object does. */
  public static boolean startsAsObject(byte[] bytes) {
    try (JsonParser parser = MAPPER.createParser(bytes)) {
      return parser.nextToken() == JsonToken.START_OBJECT;
    } catch (IOException e) {
      return false;
    }
  }

  public static JsonNode parse(String text) throws Malformed {
    return parse(text.getBytes(UTF_8));
  }

  /** Binds a type to a JSON string. */
  public static <T> SimpleModule asText(
      Class<T> type, Function<T, String> print, Function<String, T> parse) {
    return new SimpleModule(type.getName())
        .addSerializer(
            type,
            new JsonSerializer<T>() {
              @Override
              public void serialize(T value, JsonGenerator out, SerializerProvider unused)
                  throws IOException {
                out.writeString(print.apply(value));
              }
            })
        .addDeserializer(
            type,
            new JsonDeserializer<T>() {
              @Override
              public T deserialize(JsonParser in, DeserializationContext unused)
                  throws IOException {
                return parse.apply(in.getValueAsString());
              }
            });
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ArrayNode array(Collection<String> texts) {
    ArrayNode array = MAPPER.createArrayNode();
    texts.forEach(array::add);
    return array;
  }

  public static String text(JsonNode tree) {
    return write(MAPPER.writer(), tree);
  }

  public static String pretty(JsonNode tree) {
    return write(MAPPER.writerWithDefaultPrettyPrinter(), tree);
  }

  private static String write(ObjectWriter writer, JsonNode tree) {
    try {
      // DEL is the one control character that Jackson does not escape.
      return writer.writeValueAsString(tree).replace("\177", "\\u007F");
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static @Nullable JsonNode treeOf(JsonParser parser) throws IOException {
    try {
      return MAPPER.readTree(parser);
    } catch (StreamConstraintsException e) {
      if (parser.currentTokenCount() >= MAX_TOKENS) {
        throw UnexpectedErrors.outOfMemory();
      }
      throw e;
    }
  }
}
