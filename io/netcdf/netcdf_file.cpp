#include "netcdf/netcdf_file.hpp"

#include <netcdf.h>
#include <sys/stat.h>

#include <algorithm>
#include <system_error>

#include "hdf5/handle.hpp"
#include "netcdf/calls.hpp"
#include "parameters/number_text.hpp"

namespace kermes::detail {
namespace {

using netcdf::check;

std::optional<NumberType> number_type(nc_type type) {
  switch (type) {
    case NC_BYTE: return {{NumberType::signed_integer, 8}};
    case NC_SHORT: return {{NumberType::signed_integer, 16}};
    case NC_INT: return {{NumberType::signed_integer, 32}};
    case NC_INT64: return {{NumberType::signed_integer, 64}};
    case NC_UBYTE: return {{NumberType::unsigned_integer, 8}};
    case NC_USHORT: return {{NumberType::unsigned_integer, 16}};
    case NC_UINT: return {{NumberType::unsigned_integer, 32}};
    case NC_UINT64: return {{NumberType::unsigned_integer, 64}};
    case NC_FLOAT: return {{NumberType::floating, 32}};
    case NC_DOUBLE: return {{NumberType::floating, 64}};
    default: return std::nullopt;
  }
}

/// A variable's place in the file.
struct Ids {
  int group = -1;
  int variable = -1;
};

std::optional<Attribute> attribute_of(Ids ids, char const* name, std::string const& action) {
  nc_type type = NC_NAT;
  std::size_t count = 0;
  if (nc_inq_att(ids.group, ids.variable, name, &type, &count) != NC_NOERR || count == 0) return std::nullopt;
  Attribute attribute;
  if (auto const number = number_type(type)) {
    attribute.type = *number;
    attribute.numbers.resize(count);
    check(nc_get_att_double(ids.group, ids.variable, name, attribute.numbers.data()), action);
  } else if (type == NC_CHAR) {
    attribute.text.resize(count);
    check(nc_get_att_text(ids.group, ids.variable, name, attribute.text.data()), action);
  } else if (type == NC_STRING) {
    std::vector<char*> texts(count);
    check(nc_get_att_string(ids.group, ids.variable, name, texts.data()), action);
    if (texts[0]) attribute.text = texts[0];
    nc_free_string(count, texts.data());
  }
  attribute.text = std::string(trimmed(attribute.text.c_str()));
  return attribute;
}

/// netCDF-C takes some names for URLs. So it gets only the descriptor of a file that is already open.
class OpenFile {
 public:
  explicit OpenFile(std::string const& path) : file_(std::fopen(path.c_str(), "rb"), std::fclose) {
    struct stat status = {};
    if (!file_ || fstat(fileno(file_.get()), &status) != 0)
      fail("cannot read it: ", std::generic_category().message(errno));
    size = status.st_size;
    check(nc_open(text("/dev/fd/", fileno(file_.get())).c_str(), NC_NOWRITE, &id), "open it as NetCDF");
  }
  OpenFile(OpenFile const&) = delete;
  OpenFile& operator=(OpenFile const&) = delete;
  ~OpenFile() {
    h5::Session const session;
    nc_close(id);
  }

  int id = -1;
  std::int64_t size = 0;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// netCDF-C is not thread-safe and calls HDF5, so each use holds an HDF5 session.
class NetcdfGroup : public ArrayFile {
 public:
  NetcdfGroup(std::string const& path, std::string const& group) : file_(path), group_(file_.id) {
    netcdf::require_whole(file_.id, file_.size);
    group_ = group_at(group);
    if (group_ < 0) fail("it has no group ", group);
    int count = 0;
    check(nc_inq_nvars(group_, &count), "list the group");
    for (int variable = 0; variable < count; ++variable) {
      char name[NC_MAX_NAME + 1];
      nc_type type = NC_NAT;
      check(nc_inq_var(group_, variable, name, &type, nullptr, nullptr, nullptr), "list the group");
      if (type > NC_MAX_ATOMIC_TYPE) fail(name, " has a type of its own");
      names_.emplace_back(name);
    }
    std::sort(names_.begin(), names_.end());
  }

  bool is_netcdf() const override { return true; }
  std::vector<std::string> names() const override { return names_; }

  std::optional<Variable> find(std::string const& name) const override {
    h5::Session const session;
    Ids const ids = ids_of(name);
    if (ids.variable < 0) return std::nullopt;
    std::string const action = "examine variable " + name;
    Variable variable;
    variable.name = name;
    nc_type type = NC_NAT;
    check(nc_inq_vartype(ids.group, ids.variable, &type), action);
    if (auto const number = number_type(type)) variable.members = {{"", *number}};
    bool named = true;
    for (int const dimension : netcdf::dimensions_of(ids.group, ids.variable)) {
      char own[NC_MAX_NAME + 1];
      std::size_t length = 0;
      check(nc_inq_dim(ids.group, dimension, own, &length), action);
      variable.shape.push_back(std::int64_t(length));
      named = named && variable.dimensions.emplace_back(own).rfind("phony_dim_", 0) != 0;
    }
    if (!named) variable.dimensions.clear();
    for (char const* const attribute : attribute_names)
      if (auto value = attribute_of(ids, attribute, action)) variable.attributes[attribute] = std::move(*value);
    return variable;
  }

  void read(Variable const& variable, Box const& box, double* to) override {
    read_with(nc_get_vara_double, variable, box, to);
  }

  void read(Variable const& variable, Box const& box, std::int64_t* to) override {
    std::vector<long long> numbers(size_of(box.count));
    read_with(nc_get_vara_longlong, variable, box, numbers.data());
    std::copy(numbers.begin(), numbers.end(), to);
  }

 private:
  /// Negative if there is none.
  int group_at(std::string const& path) const {
    int group = path.rfind('/', 0) == 0 ? file_.id : group_;
    for (std::string const& step : split_list(path, '/'))
      if (!step.empty() && step != "." && nc_inq_grp_ncid(group, step.c_str(), &group) != NC_NOERR) return -1;
    return group;
  }

  Ids ids_of(std::string const& path) const {
    std::size_t const start = path.rfind('/') + 1;
    Ids ids{group_at(path.substr(0, start))};
    if (ids.group < 0 || nc_inq_varid(ids.group, path.c_str() + start, &ids.variable) != NC_NOERR) return {};
    return ids;
  }

  template <class Get, class T>
  void read_with(Get get, Variable const& variable, Box const& box, T* to) {
    h5::Session const session;
    if (cached_name_ != variable.name) {
      // One variable at a time has a large cache. Classic files have none, and refuse these calls.
      if (cached_.variable >= 0) nc_set_var_chunk_cache(cached_.group, cached_.variable, 1 << 10, 1, 1);
      cached_ = ids_of(cached_name_ = variable.name);
      nc_set_var_chunk_cache(cached_.group, cached_.variable, ChunkCache::bytes, ChunkCache::slots, 1);
    }
    std::vector<std::size_t> const start(box.start.begin(), box.start.end());
    std::vector<std::size_t> const count(box.count.begin(), box.count.end());
    check(get(cached_.group, cached_.variable, start.data(), count.data(), to), "read variable " + variable.name);
  }

  OpenFile file_;
  int group_;
  std::vector<std::string> names_;
  Ids cached_;
  std::string cached_name_;
};

}  // namespace

bool has_netcdf() { return true; }

std::unique_ptr<ArrayFile> open_netcdf(std::string const& path, std::string const& group) {
  h5::Session const session;
  return std::make_unique<NetcdfGroup>(path, group);
}

}  // namespace kermes::detail
