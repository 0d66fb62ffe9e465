#include "training/batches.hpp"

#include <algorithm>

#include "numerics/copy_matrix.hpp"
#include "training/check_arrays.hpp"

namespace kermes::detail {
namespace {

std::int64_t bytes_of_number(Number type) { return type == Number::float32 || type == Number::int32 ? 4 : 8; }

/// A dense matrix that grows by rows.
template <class Exec>
class Pile {
 public:
  void append(Exec const& exec, RowMemory<Exec>& memory, Matrix const& rows) {
    Number const type = rows.type == Number::int32 ? Number::int64 : rows.type;
    type_ = pieces_.empty() || type == type_ ? type : Number::float64;
    HeldMatrix const& piece = pieces_.emplace_back(blank(exec, memory, rows.rows, rows.columns, type));
    copy_into(exec, piece.matrix, 0, rows);
    rows_ += rows.rows;
  }

  /// Absent if nothing was appended.
  HeldMatrix take(Exec const& exec, RowMemory<Exec>& memory) {
    if (pieces_.size() < 2) return pieces_.empty() ? HeldMatrix() : pieces_[0];
    HeldMatrix whole = blank(exec, memory, rows_, pieces_[0].matrix.columns, type_);
    std::int64_t first = 0;
    for (HeldMatrix& piece : pieces_) {
      copy_into(exec, whole.matrix, first, piece.matrix);
      first += std::exchange(piece, {}).matrix.rows;
    }
    return whole;
  }

 private:
  static HeldMatrix blank(Exec const& exec, RowMemory<Exec>& memory, std::int64_t rows, int columns, Number type) {
    auto const block = memory.block(exec, "kermes::joined_batches", rows * columns * bytes_of_number(type));
    Matrix matrix = strided_matrix<float>(nullptr, 0, columns, columns, 1);
    matrix.rows = rows;
    matrix.type = type;
    matrix.values = block.get();
    return {matrix, block};
  }

  static void copy_into(Exec const& exec, Matrix const& to, std::int64_t first_row, Matrix const& from) {
    char* const first =
        static_cast<char*>(const_cast<void*>(to.values)) + first_row * to.columns * bytes_of_number(to.type);
    for_each(exec, "kermes::join_batches", from.rows * from.columns, CopyEntries{from, first, to.type});
    wait_for(exec);
  }

  std::vector<HeldMatrix> pieces_;
  std::int64_t rows_ = 0;
  Number type_ = Number::float32;
};

/// A sparse matrix that grows by rows.
template <class Exec>
class SparsePile {
 public:
  void append(Exec const& exec, RowMemory<Exec>& memory, Matrix const& x) {
    check_sparse(exec, x, rows_);
    auto const offsets = make_array<std::int64_t>(exec, "kermes::joined_batches", x.rows + 1);
    for_each(exec, "kermes::join_batches", x.rows + 1, CopyOffsets{x, entries_, offsets.data()});
    std::int64_t const first = indices_on_host(exec, x.offsets, x.offset_type, 0, 1)[0];
    std::int64_t const count = to_host(exec, offsets.data() + x.rows, 1)[0] - entries_;
    auto const entries_of = [&](void const* values, Number type) {
      Matrix column = strided_matrix<float>(nullptr, 0, 1, 1, 0);
      column.rows = count;
      column.type = type;
      column.values = static_cast<char const*>(values) + first * bytes_of_number(type);
      return column;
    };
    std::int64_t const skipped = rows_ > 0;  // a batch's first offset is the last of the one before
    offsets_.append(exec, memory, strided_matrix(offsets.data() + skipped, x.rows + 1 - skipped, 1, 1, 0));
    indices_.append(exec, memory, entries_of(x.indices, x.index_type));
    values_.append(exec, memory, entries_of(x.values, x.type));
    rows_ += x.rows;
    entries_ += count;
    columns_ = std::max(columns_, x.columns);
  }

  HeldMatrix take(Exec const& exec, RowMemory<Exec>& memory) {
    auto const arrays = std::make_shared<std::vector<HeldMatrix>>();
    for (Pile<Exec>* pile : {&offsets_, &indices_, &values_}) arrays->push_back(pile->take(exec, memory));
    auto const integers = [&](int i) { return static_cast<std::int64_t const*>((*arrays)[i].matrix.values); };
    Matrix x = sparse_matrix(integers(0), integers(1), static_cast<float const*>(nullptr), rows_, columns_);
    x.values = arrays->back().matrix.values;
    x.type = arrays->back().matrix.type;
    return {x, arrays};
  }

 private:
  Pile<Exec> offsets_, indices_, values_;
  std::int64_t rows_ = 0, entries_ = 0;
  int columns_ = 0;
};

constexpr std::pair<char const*, HeldMatrix DatasetParts::*> row_arrays[] = {
    {"y", &DatasetParts::y},
    {"weights", &DatasetParts::weights},
    {"row ids", &DatasetParts::row_ids},
    {"groups", &DatasetParts::groups},
    {"base margins", &DatasetParts::base_margins}};

bool is_sparse(DatasetParts const& data) { return data.x.matrix.form == Matrix::Form::sparse; }

/// Keeps a batch's shapes and descriptions, and lets go of its arrays.
std::unique_ptr<DatasetParts> outline_of(DatasetParts const& batch) {
  auto outline = std::make_unique<DatasetParts>(batch);
  outline->x.owner.reset();
  for (auto const& array : row_arrays) ((*outline).*array.second).owner.reset();
  return outline;
}

void require_like(DatasetParts const& first, DatasetParts const& batch) {
  if (is_sparse(batch) != is_sparse(first)) fail("one x is sparse, and the other dense");
  if (!is_sparse(batch) && batch.x.matrix.columns != first.x.matrix.columns)
    fail("x has ", batch.x.matrix.columns, " columns, not ", first.x.matrix.columns);
  for (auto const& [name, array] : row_arrays) {
    Matrix const &mine = (batch.*array).matrix, &theirs = (first.*array).matrix;
    if (mine.given() != theirs.given()) fail("only one has ", name);
    if (mine.columns != theirs.columns) fail(name, " has ", mine.columns, " columns, not ", theirs.columns);
  }
  for (std::size_t f = 0; f < std::min(first.features.size(), batch.features.size()); ++f) {
    Feature const &mine = batch.features[f], &theirs = first.features[f];
    if (mine.name != theirs.name) fail("feature ", f, " is '", mine.name, "', not '", theirs.name, "'");
    if (mine.unit != theirs.unit || mine.categorical != theirs.categorical || mine.categories != theirs.categories)
      fail("feature ", f, " has another unit or other categories");
  }
}

/// Runs `check`, and puts `context` before its error.
template <class Check>
void checked(std::string const& context, Check const& check) {
  try {
    check();
  } catch (Error const& error) {
    fail(context, error.what());
  }
}

}  // namespace

std::shared_ptr<DatasetParts const> read_again(DatasetParts const& data, int batch, std::int64_t rows) {
  auto again = data.read_batch(batch);
  Matrix const& x = again->x.matrix;
  if (x.rows != rows || x.columns != data.x.matrix.columns || is_sparse(*again))
    fail("batch ", batch, " had ", rows, " dense rows of ", data.x.matrix.columns, " features, but now has ", x.rows,
         " of ", x.columns, "; a batch must be the same each time it is read");
  return again;
}

template <class Exec>
std::vector<std::int64_t> join_batches(Exec const& exec, DatasetParts& data, Values values, RowMemory<Exec>& memory) {
  if (!data.read_batch) return {};
  Region const region("kermes::join_batches");
  for (auto const& [name, array] : row_arrays)
    if ((data.*array).matrix.given()) fail("rows that come in batches get their ", name, " with each batch");
  if (data.communicator.over_columns().size() > 1) fail("rows in batches do not support columns split over ranks");

  std::vector<std::int64_t> first_rows{0};
  std::unique_ptr<DatasetParts> first;
  int first_number = 0;
  Pile<Exec> piles[std::size(row_arrays)], dense;
  SparsePile<Exec> sparse;
  for (int number = 0; number < data.batches; ++number) {
    auto const held = data.read_batch(number);
    DatasetParts const& batch = *held;
    if (batch.read_batch) fail("batch ", number, " comes in batches itself");
    first_rows.push_back(first_rows.back() + batch.x.matrix.rows);
    checked(text("batch ", number, ": "), [&] { check_shapes(batch); });
    if (batch.x.matrix.rows == 0) continue;
    if (!first) first_number = number;
    if (!first) first = outline_of(batch);
    checked(text("batch ", number, " is unlike batch ", first_number, ": "), [&] { require_like(*first, batch); });
    for (std::size_t i = 0; i < std::size(row_arrays); ++i)
      if (Matrix const& array = (batch.*row_arrays[i].second).matrix; array.given())
        piles[i].append(exec, memory, array);
    if (is_sparse(batch))
      sparse.append(exec, memory, batch.x.matrix);
    else if (values == Values::kept)
      dense.append(exec, memory, batch.x.matrix);
  }

  int const columns = first ? first->x.matrix.columns : 0;
  data.x.matrix = strided_matrix<float>(nullptr, first_rows.back(), columns, columns, 1);
  if (!first || is_sparse(*first) || values == Values::kept) first_rows.clear();
  if (!first) return first_rows;
  if (first_rows.empty()) data.x = is_sparse(*first) ? sparse.take(exec, memory) : dense.take(exec, memory);
  for (std::size_t i = 0; i < std::size(row_arrays); ++i) data.*row_arrays[i].second = piles[i].take(exec, memory);
  if (data.features.empty()) data.features = first->features;
  if (data.outputs.empty()) data.outputs = first->outputs;
  if (data.classes.empty()) data.classes = first->classes;
  return first_rows;
}

#define KERMES_INSTANTIATE(Exec) \
  template std::vector<std::int64_t> join_batches(Exec const&, DatasetParts&, Values, RowMemory<Exec>&);
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes::detail
