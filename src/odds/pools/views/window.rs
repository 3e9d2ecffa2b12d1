//! Which places of a sorted list are kept.

/// Keeps or drops so many items at one end of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cut {
    pub at_front: bool,
    pub keeps: bool,
    pub count: u32,
}

impl Cut {
    pub fn keep(count: u32) -> Cut {
        Cut { at_front: true, keeps: true, count }
    }

    pub fn drop(count: u32) -> Cut {
        Cut { at_front: true, keeps: false, count }
    }

    pub fn flipped(self) -> Cut {
        Cut { at_front: !self.at_front, ..self }
    }
}

/// Of the items still to come: how many to pass over, and then how many to take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Window {
    pub skip: u32,
    take: u32,
}

impl Window {
    const ALL: u32 = u32::MAX;
    /// Stands for the length of a list that is cut only at the end from which it is read.
    pub const ANY_LENGTH: u32 = u32::MAX - 1;

    /// The window that cuts leave of a list, read from the front or from the back.
    pub fn new(cuts: &[Cut], length: u32, from_front: bool) -> Window {
        let (mut near, mut far) = (0, length);
        for cut in cuts {
            let count = cut.count.min(far - near);
            match (cut.at_front == from_front, cut.keeps) {
                (true, true) => far = near + count,
                (true, false) => near += count,
                (false, true) => near = far - count,
                (false, false) => far -= count,
            }
        }
        match far - near {
            0 => Window::default(),
            count => Window { skip: near, take: if far == length { Window::ALL } else { count } },
        }
    }

    /// How many of the next `count` items are taken.
    #[inline]
    pub fn pass(&mut self, count: u32) -> u32 {
        let skipped = count.min(self.skip);
        let taken = (count - skipped).min(self.take);
        self.skip -= skipped;
        if self.take != Window::ALL {
            self.take -= taken;
        }
        taken
    }

    pub fn is_closed(self) -> bool {
        self.take == 0
    }

    /// How many items it takes of a list of the length that it was made for.
    pub fn size(self, length: u32) -> u32 {
        self.take.min(length - self.skip)
    }

    /// How many more items can matter.
    pub fn reach(self) -> u32 {
        self.skip.saturating_add(self.take)
    }
}
