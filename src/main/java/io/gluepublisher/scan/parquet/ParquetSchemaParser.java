package io.gluepublisher.scan.parquet;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.scan.parquet.ParquetType.Group;
import io.gluepublisher.scan.parquet.ParquetType.ListGroup;
import io.gluepublisher.scan.parquet.ParquetType.MapGroup;
import io.gluepublisher.scan.parquet.ParquetType.Member;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/** Builds a type tree from {@code FileMetaData.schema}, following Parquet's LogicalTypes.md. */
final class ParquetSchemaParser {
  private record Node(SchemaElement element, List<Node> children, int column) {
    boolean isLeaf() {
      return column >= 0;
    }

    boolean isRepeated() {
      return element.repetition_type == FieldRepetitionType.REPEATED;
    }

    boolean wrapsOneRepeated() {
      return children.size() == 1 && children.get(0).isRepeated();
    }

    boolean isList() {
      return element.isSetLogicalType()
          ? element.logicalType.isSetLIST()
          : element.converted_type == ConvertedType.LIST;
    }

    /** Some writers put MAP_KEY_VALUE where MAP belongs. */
    boolean isMap() {
      return (element.isSetLogicalType() && element.logicalType.isSetMAP())
          || element.converted_type == ConvertedType.MAP
          || element.converted_type == ConvertedType.MAP_KEY_VALUE;
    }

    Member asMember(ParquetType type) {
      return new Member(element.name, element.isSetField_id() ? element.field_id : null, type);
    }
  }

  private final Iterator<SchemaElement> elements;
  private final S3Uri file;
  private int columns;

  private ParquetSchemaParser(List<SchemaElement> elements, S3Uri file) {
    this.elements = elements.iterator();
    this.file = file;
  }

  static Group of(List<SchemaElement> elements, S3Uri file) throws NotParquetException {
    ParquetSchemaParser tree = new ParquetSchemaParser(elements, file);
    Node root = tree.node(0);
    if (tree.elements.hasNext()) {
      throw new NotParquetException("its schema has elements that belong to no group");
    }
    return tree.group(root, 0);
  }

  private Node node(int depth) throws NotParquetException {
    if (!elements.hasNext()) {
      throw new NotParquetException("its schema is missing or cut short");
    }
    // A list or map takes two levels of elements.
    checkDepth((depth - 1) / 2);
    SchemaElement element = elements.next();
    if (depth > 0 && element.num_children <= 0 && element.isSetType()) {
      return new Node(element, List.of(), columns++);
    }
    List<Node> children = new ArrayList<>();
    for (int i = 0; i < element.num_children; i++) {
      children.add(node(depth + 1));
    }
    return new Node(element, children, -1);
  }

  private Group group(Node node, int depth) {
    return new Group(node.children.stream().map(child -> member(child, depth)).toList());
  }

  /** A repeated field outside a list or map is itself a list. */
  private Member member(Node node, int depth) {
    if (!node.isRepeated()) {
      return node.asMember(type(node, depth));
    }
    return node.asMember(
        new ListGroup(
            new Member("element", null, type(node, depth + 1)),
            ParquetType.ListLayout.BARE_REPEATED));
  }

  private ParquetType type(Node node, int depth) {
    checkDepth(depth);
    if (node.isLeaf()) {
      return LogicalTypes.leaf(node.element, node.column);
    }
    if (node.isList() && node.wrapsOneRepeated()) {
      return list(node, depth + 1);
    }
    if (node.isMap() && node.wrapsOneRepeated()) {
      List<Node> pair = node.children.get(0).children;
      if (pair.size() == 2) {
        return new MapGroup(member(pair.get(0), depth + 1), member(pair.get(1), depth + 1));
      }
      if (pair.size() == 1) {
        // A map with no values is a set of keys.
        return new ListGroup(member(pair.get(0), depth + 1), ParquetType.ListLayout.MAP_OF_KEYS);
      }
    }
    return group(node, depth + 1);
  }

  /** The backward-compatibility rules: in a two-level list, the repeated field is the element. */
  private ListGroup list(Node list, int depth) {
    Node repeated = list.children.get(0);
    String name = repeated.element.name;
    boolean twoLevels =
        repeated.children.size() != 1
            || repeated.wrapsOneRepeated()
            || name.equals("array")
            || name.equals(list.element.name + "_tuple");
    return twoLevels
        ? new ListGroup(repeated.asMember(type(repeated, depth)), ParquetType.ListLayout.TWO_LEVEL)
        : new ListGroup(
            member(repeated.children.get(0), depth), ParquetType.ListLayout.THREE_LEVEL);
  }

  private void checkDepth(int depth) {
    if (depth > io.gluepublisher.schema.Type.MAX_DEPTH) {
      throw ErrorCode.LIMIT_EXCEEDED.reject(
          "%s has types nested more than %d deep. Flatten them in the export.",
          file, io.gluepublisher.schema.Type.MAX_DEPTH);
    }
  }
}
