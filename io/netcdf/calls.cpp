#include "netcdf/calls.hpp"

#include <netcdf.h>

#include <cmath>
#include <cstring>

#include "arrays/array_file.hpp"

namespace kermes::detail::netcdf {
namespace {

/// The least size of a classic file, by the format's specification. In doubles, which a bad header cannot overflow.
class ClassicSize {
 public:
  ClassicSize(int file, int format)
      : file_(file), count_(format == NC_FORMAT_CDF5 ? 8 : 4), offset_(format == NC_FORMAT_CLASSIC ? 4 : 8) {}

  double total() const {
    int dimensions = 0, variables = 0, unlimited = -1;
    check(nc_inq(file_, &dimensions, &variables, nullptr, &unlimited), action);
    char name[NC_MAX_NAME + 1];
    double size = tag + count_ + 2 * (tag + count_) + attributes(NC_GLOBAL);
    for (int dimension = 0; dimension < dimensions; ++dimension) {
      check(nc_inq_dimname(file_, dimension, name), action);
      size += name_size(name) + count_;
    }
    std::vector<double> record;
    double last = 0;  // some writers leave out the padding at the very end
    for (int variable = 0; variable < variables; ++variable) {
      nc_type type = NC_NAT;
      check(nc_inq_var(file_, variable, name, &type, nullptr, nullptr, nullptr), action);
      std::vector<int> const axes = dimensions_of(file_, variable);
      size += name_size(name) + count_ * double(axes.size() + 2) + attributes(variable) + tag + offset_;
      double values = type_size(type);
      for (int const axis : axes) values *= axis == unlimited ? 1 : length(axis);
      if (!axes.empty() && axes[0] == unlimited)
        record.push_back(values);
      else
        size += padded(last = values);
    }
    for (double const values : record) size += length(unlimited) * (record.size() == 1 ? values : padded(values));
    if (!record.empty() && length(unlimited) > 0) last = record.size() == 1 ? 0 : record.back();
    return size - (padded(last) - last);
  }

 private:
  static constexpr double tag = 4;
  static constexpr char const* action = "examine its header";

  static double padded(double bytes) { return std::ceil(bytes / 4) * 4; }
  double name_size(char const* name) const { return count_ + padded(double(std::strlen(name))); }

  double type_size(nc_type type) const {
    std::size_t size = 0;
    check(nc_inq_type(file_, type, nullptr, &size), action);
    return double(size);
  }

  double length(int dimension) const {
    std::size_t length = 0;
    check(nc_inq_dimlen(file_, dimension, &length), action);
    return double(length);
  }

  double attributes(int variable) const {
    int count = 0;
    check(nc_inq_varnatts(file_, variable, &count), action);
    double size = tag + count_;
    for (int attribute = 0; attribute < count; ++attribute) {
      char name[NC_MAX_NAME + 1];
      nc_type type = NC_NAT;
      std::size_t values = 0;
      check(nc_inq_attname(file_, variable, attribute, name), action);
      check(nc_inq_att(file_, variable, name, &type, &values), action);
      size += name_size(name) + tag + count_ + padded(double(values) * type_size(type));
    }
    return size;
  }

  int file_;
  double count_, offset_;  // the bytes of a count and of an offset
};

}  // namespace

void check(int status, std::string const& action) {
  if (status == NC_NOERR) return;
  std::string const reason = nc_strerror(status);
  bool const of_filter = reason.find("Filter") != std::string::npos;  // the codes differ between versions
  fail("cannot ", action, ": ", reason, of_filter ? text("; ", missing_filter_advice) : "");
}

std::vector<int> dimensions_of(int group, int variable) {
  int rank = 0;
  check(nc_inq_varndims(group, variable, &rank), "examine a variable");
  std::vector<int> dimensions(rank);
  check(nc_inq_vardimid(group, variable, dimensions.data()), "examine a variable");
  return dimensions;
}

void require_whole(int file, std::int64_t size) {
  int format = 0;
  check(nc_inq_format(file, &format), "examine its header");
  if (format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC) return;
  double const needed = ClassicSize(file, format).total();
  if (double(size) < needed)
    fail("it is cut short: it has ", size, " bytes, but its header describes ",
         std::int64_t(std::fmin(needed, 0x1p62)));
}

}  // namespace kermes::detail::netcdf
