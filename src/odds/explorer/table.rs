//! A table from a few registers' atoms to one word, in flat arrays.
//!
//! While the keys lie close together, as hit points do, each has its own cell in a grid. Similar
//! states are then near each other in memory, and no key is hashed or compared.

use smallvec::SmallVec;

use crate::odds::explorer::atoms::Atom;

const EMPTY: u32 = u32::MAX;
/// A grid may have this many cells for each row, and a few to start with.
const CELLS_PER_ROW: u64 = 12;
const FIRST_CELLS: u64 = 256;

/// A row of a [`Table`]. It stays valid as the table grows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row(pub u32);

/// One register of the key, and the atoms that the grid has room for in it.
#[derive(Clone, Copy)]
struct Column {
    /// An index into the register file.
    register: u32,
    low: u32,
    size: u32,
}

pub(crate) struct Table {
    columns: SmallVec<[Column; 4]>,
    keys: Vec<Atom>,
    values: Vec<u32>,
    /// The rows: by their place in the grid, or else by open addressing, with a power of two of them.
    cells: Vec<u32>,
    is_grid: bool,
}

impl Table {
    pub fn new(registers: impl IntoIterator<Item = u32>) -> Table {
        let columns = registers.into_iter().map(|register| Column { register, low: 0, size: 0 });
        let (keys, values, cells) = Default::default();
        Table { columns: columns.collect(), keys, values, cells, is_grid: false }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn registers(&self) -> impl Iterator<Item = u32> + Clone {
        self.columns.iter().map(|column| column.register)
    }

    /// About how many bytes one more row takes.
    #[inline(always)]
    pub fn row_bytes(&self) -> usize {
        4 * self.columns.len() + 20
    }

    /// The row for what the registers hold now, and whether it is new. A new one gets `value`.
    #[inline(always)]
    pub fn find_or_add(&mut self, registers: &[Atom], value: u32) -> (Row, bool) {
        let cell = match self.cell_for(|_, column| registers[column.register as usize]) {
            Some(cell) => cell,
            None => self.rebuild(registers),
        };
        if self.cells[cell] != EMPTY {
            return (Row(self.cells[cell]), false);
        }
        self.cells[cell] = self.values.len() as u32;
        for column in &self.columns {
            self.keys.push(registers[column.register as usize]);
        }
        self.values.push(value);
        (Row(self.cells[cell]), true)
    }

    /// The cell that has a key, or that would. `None` if there is no room for it.
    #[inline(always)]
    fn cell_for(&self, atom: impl Fn(usize, &Column) -> Atom) -> Option<usize> {
        const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
        let (columns, mut cell) = (&self.columns[..], 0);
        if self.is_grid {
            for (place, column) in columns.iter().enumerate() {
                let offset = atom(place, column).0.wrapping_sub(column.low);
                if offset >= column.size {
                    return None;
                }
                cell = cell * column.size as usize + offset as usize;
            }
            return Some(cell);
        }
        if self.len() * 2 >= self.cells.len() {
            return None;
        }
        let mut hash = 0u64;
        for (place, column) in columns.iter().enumerate() {
            hash = (hash.rotate_left(23) ^ u64::from(atom(place, column).0)).wrapping_mul(MIX);
        }
        cell = (hash >> 32) as usize;
        'probe: loop {
            cell = (cell + 1) & (self.cells.len() - 1);
            if self.cells[cell] != EMPTY {
                let first = self.cells[cell] as usize * columns.len();
                for (place, column) in columns.iter().enumerate() {
                    if self.keys[first + place] != atom(place, column) {
                        continue 'probe;
                    }
                }
            }
            return Some(cell);
        }
    }

    /// Makes room for the key in the registers, and gives its cell.
    #[cold]
    fn rebuild(&mut self, registers: &[Atom]) -> usize {
        let (width, mut volume) = (self.columns.len(), 1u64);
        for (place, column) in self.columns.iter_mut().enumerate() {
            let new = registers[column.register as usize].0;
            let atoms = self.keys.iter().skip(place).step_by(width);
            let (low, high) =
                atoms.fold((new, new), |(low, high), it| (low.min(it.0), high.max(it.0)));
            let margin = (high - low).div_ceil(4);
            column.low = low.saturating_sub(margin);
            column.size = (high.saturating_add(margin) - column.low).saturating_add(1);
            volume = volume.saturating_mul(column.size.into());
        }
        self.is_grid = volume <= CELLS_PER_ROW * self.len() as u64 + FIRST_CELLS;
        let count =
            if self.is_grid { volume as usize } else { (self.len() * 2 + 2).next_power_of_two() };
        self.cells.clear();
        self.cells.resize(count, EMPTY);
        for row in 0..self.len() {
            let cell = self.cell_for(|place, _| self.keys[row * width + place]);
            self.cells[cell.unwrap_or_default()] = row as u32;
        }
        self.cell_for(|_, column| registers[column.register as usize]).unwrap_or_default()
    }

    #[inline(always)]
    pub fn value(&mut self, row: Row) -> &mut u32 {
        &mut self.values[row.0 as usize]
    }

    /// The registers of a row's key, with their atoms.
    pub fn key(&self, row: Row) -> impl Iterator<Item = (u32, Atom)> {
        self.registers().zip(self.keys[row.0 as usize * self.columns.len()..].iter().copied())
    }

    /// What one register holds in a row, if it is part of the key.
    pub fn get(&self, row: Row, register: u32) -> Option<Atom> {
        self.key(row).find(|(column, _)| *column == register).map(|(_, atom)| atom)
    }

    /// Puts a row's key back into the registers.
    #[inline(always)]
    pub fn load(&self, row: Row, registers: &mut [Atom]) {
        let first = row.0 as usize * self.columns.len();
        for (place, column) in self.columns.iter().enumerate() {
            registers[column.register as usize] = self.keys[first + place];
        }
    }
}
